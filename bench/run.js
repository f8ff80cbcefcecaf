// Runs the benchmarks named on the command line, or all of them. Speed is always a ratio to a peer in the same run.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { register } from 'tsx/esm/api';

register();

const all = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.js') && file !== 'run.js')
  .map((file) => file.slice(0, -'.js'.length));
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = names.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${all.join(', ')}.`);
  process.exit(2);
}

console.log(`Node.js ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of names) {
  const { title, run } = await import(`./${name}.js`);
  console.log(`\n${title} (${name})`);
  for (const { measure, value, peer, target, holds } of await run()) {
    const verdict = holds === undefined ? '' : holds ? 'holds' : 'MISSED';
    console.log(`  ${measure}: ${[value, peer, target && `target ${target}`, verdict].filter(Boolean).join(' · ')}`);
    if (holds === false) process.exitCode = 1;
  }
}
