import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROTOCOLS, readRequest } from './model-streams.js';

/** A step that calls one tool. */
export const call = (name, given = {}) => ({ calls: [{ name, arguments: given }] });

/**
 * A model that follows a script, behind a real HTTP server that speaks the streams of Ollama, OpenAI and Anthropic.
 *
 * `script` is a list of steps, one for each request, or a function from a request to a step; a list may hold such
 * functions too. A request is `{ provider, tools, text, last, turn, body, headers }`: the tools' names, all the
 * text sent, that of the last message, and the number of this turn within its loop.
 *
 * A step is a reply, `{ text, calls: [{ name, arguments }], finish, usage: { input, output } }`, with any of:
 * - `status`, `error`, `headers`: a refusal. `error` alone comes in mid-stream, under status 200.
 * - `silent`: no answer at all. `stall`: silence in mid-stream. `pauseMs`: a wait before each piece.
 * - `cut`: `'end'` or `'reset'`, before the stream's proper end.
 * - `split`: every line is split between chunks. `raw`: the exact body.
 *
 * `routes` gives the JSON for other paths, such as `/api/show`.
 */
export async function startScriptedModel(script, { routes = {} } = {}) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const protocol = PROTOCOLS[incoming.url];
    if (!protocol)
      return answer(response, routes[incoming.url] ? 200 : 404, routes[incoming.url] ?? { error: 'not found' });
    try {
      const body = await json(incoming);
      const request = { provider: protocol.provider, ...readRequest(body), body, headers: incoming.headers };
      const number = requests.push(request);
      const next = Array.isArray(script) ? script[number - 1] : script;
      const step = typeof next === 'function' ? await next(request) : next;
      await play(step ?? { status: 400, error: 'the script has no more steps' }, protocol, response, request, number);
    } catch (error) {
      answer(response, 500, protocol.error(`the script failed: ${error.message}`));
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    requests,
    /** An entry for `models:` in sluice.yaml. */
    entry: (provider = 'ollama') => ({ provider, model: 'scripted', url }),
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

function answer(response, status, body, headers) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

async function play(step, protocol, response, request, number) {
  if (step.silent) return;
  // A scripted failure is tried again without the usual pause.
  if (step.status !== 429) response.setHeader('retry-after-ms', '0');
  if (step.status) return answer(response, step.status, protocol.error(step.error), step.headers);
  const reply = {
    text: step.text ?? '',
    calls: (step.calls ?? []).map((each, index) => ({ id: `call_${number}_${index}`, ...each })),
    finish: step.finish,
    usage: { input: Math.ceil(request.text.length / 3), output: 20, ...step.usage },
  };
  const end = step.error ? [protocol.frame(protocol.error(step.error))] : protocol.end(reply);
  const lines = step.raw ? [step.raw] : [...protocol.body(reply), ...(step.cut || step.stall ? [] : end)];
  response.writeHead(200, { 'content-type': protocol.type });
  for (const piece of lines.map((each) => Buffer.from(each)).flatMap(step.split ? splitLine : (each) => [each])) {
    if (step.pauseMs || step.split) await sleep(step.pauseMs ?? 2);
    await new Promise((resolve) => response.write(piece, resolve));
  }
  if (step.cut === 'reset') response.destroy();
  else if (!step.stall) response.end();
}

/** Inside a character of several bytes, where there is one. */
function splitLine(bytes) {
  const at = bytes.findIndex((byte) => byte > 127) + 1 || bytes.length >> 1;
  return [bytes.subarray(0, at), bytes.subarray(at)];
}
