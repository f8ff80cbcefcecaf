// node web/server.js SITES
// Serves each channel on a loopback port of its own, from whatever web/deploy.js last put in the folder SITES.
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [sites] = process.argv.slice(2);

async function pageOf(channel, url) {
  try {
    const commit = readFileSync(join(sites, channel), 'utf8');
    const { page } = await import(pathToFileURL(join(sites, commit, 'web/pages.js')));
    const text = page(new URL(url, 'http://shop.invalid'));
    return text === undefined ? [404, 'There is no such page.'] : [200, text];
  } catch (error) {
    return [500, String(error)];
  }
}

async function serve(channel) {
  const server = createServer(async ({ url }, response) => {
    const [status, text] = await pageOf(channel, url);
    appendFileSync(join(sites, `${channel}.log`), `${new Date().toISOString()} ${status}\n`);
    response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

console.log(JSON.stringify({ production: await serve('production'), beta: await serve('beta') }));
process.stdin.resume().on('end', () => process.exit());
