import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { AGENTS, CONTRIB, serveNothing } from '../support/server.js';

test('after a refusal that leaves a body unread, a client that keeps its connections loses no request', async () => {
  const { url } = await serveNothing({ CONTRIB_MAX_BODY_BYTES: '20000' });
  async function client([path, bytes, isChunked]) {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    onTestFinished(() => agent.destroy());
    const send = (to, body) =>
      new Promise((resolve) => {
        const options = { agent, method: body ? 'POST' : 'GET', headers: { 'content-type': 'application/json' } };
        const outgoing = request(url + to, options, (answer) =>
          answer.resume().on('end', () => resolve(answer.statusCode)),
        );
        outgoing.on('error', ({ code }) => resolve(code));
        if (body && isChunked) outgoing.write(body);
        outgoing.end(isChunked ? undefined : body);
      });
    const statuses = new Set([await send(path, Buffer.alloc(bytes, ' '))]);
    for (const started = Date.now(); Date.now() - started < 800; await sleep(20))
      statuses.add(await send(`${CONTRIB}/ping`));
    return [...statuses];
  }
  const large = [30_000, 300_000, 3_000_000].flatMap((bytes) =>
    [true, false].map((how) => [`${AGENTS}/register`, bytes, how]),
  );
  expect(await Promise.all([...large, [`${CONTRIB}/candidate`, 3_000_000]].map(client))).toEqual([
    ...large.map(() => [413, 200]),
    [401, 200],
  ]);
});
