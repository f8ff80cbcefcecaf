import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { acceptanceScript, FILES, TASK, TIMELINE } from './support/acceptance.js';
import { startScriptedModel } from './support/scripted-model.js';

const SLUICE = fileURLToPath(new URL('../dist/sluice.js', import.meta.url));
const isInstalled = (name) => (process.env.PATH ?? '').split(delimiter).some((bin) => existsSync(join(bin, name)));

function makeRepository(folder, settings) {
  for (const [path, content] of Object.entries({ ...FILES, 'sluice.yaml': settings })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  const identity = ['user.name=Sluice demo', 'user.email=demo@sluice.invalid', 'commit.gpgsign=false'];
  const options = [...identity, 'core.hooksPath=/dev/null', 'core.autocrlf=false'].flatMap((each) => ['-c', each]);
  for (const command of ['init -q -b main', 'add -A', 'commit -q -m Start']) {
    execFileSync('git', [...options, ...command.split(' ')], { cwd: folder });
  }
}

/** Gives the run's JSON. Its timeline goes straight to the terminal. */
async function run(folder) {
  writeFileSync(join(folder, 'task.yaml'), TASK);
  const { CONTRIB_DATA_DIR: _, DATABASE_URL: __, ...env } = process.env;
  const child = spawn(process.execPath, [SLUICE, 'run', 'task.yaml', '--json'], {
    cwd: folder,
    env,
    stdio: ['ignore', 'pipe', process.stdout],
  });
  const [output] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return JSON.parse(output || '{}');
}

const realModel = process.env.DEMO_MODEL?.trim();
const scripted = realModel ? undefined : await startScriptedModel(acceptanceScript());
const label = scripted ? 'a scripted model' : 'a real model';
const [scanners, missing] = [true, false].map((is) =>
  ['gitleaks', 'semgrep'].filter((name) => isInstalled(name) === is),
);

console.log(
  scripted
    ? 'The model is SCRIPTED: its replies are fixed, and its token counts are made up. The sandbox, the tests and the scanners are real.\nFor a real one: DEMO_MODEL="{ provider: ollama, model: qwen2.5-coder:7b }" npm run demo:tasks'
    : `The model is real: ${realModel}`,
);
if (missing.length > 0) console.log(`Not installed, and so left out of this run: ${missing.join(', ')}.`);
console.log(`\n${TASK}`);

const folder = mkdtempSync(join(tmpdir(), 'sluice-demo-'));
// The run hears Ctrl-C too, and the folder goes once it has ended.
process.on('SIGINT', () => {});
try {
  const model = realModel || JSON.stringify(scripted.entry());
  makeRepository(folder, `models:\n  default: ${model}\nsecops:\n  scanners: [${scanners.join(', ')}]\n`);
  const { status = 'an error', blocked, verdicts = [] } = await run(folder);
  const timeline = verdicts.map(({ gate, verdict }) => `${gate} ${verdict}`);
  console.log(`\nWith ${label}: ${[...timeline, status].join(' → ')}`);
  if (blocked) console.log(`Origin ${blocked.origin}: ${blocked.reason}`);
  // A real model may well test both rules at its first try.
  const closed = status === 'awaiting_user' && (!scripted || timeline.join() === TIMELINE.join());
  process.exitCode = closed ? 0 : 1;
} finally {
  await scripted?.close();
  rmSync(folder, { recursive: true, force: true });
}
