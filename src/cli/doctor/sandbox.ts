import { tmpdir } from 'node:os';
import type { Settings } from '../../config/settings.ts';
import type { Engine } from '../../engine/engine.ts';
import { describeHost } from '../../sandbox/bubblewrap/host.ts';
import { type Choice, chooseSandbox } from '../../sandbox/choice.ts';
import { openSandbox } from '../../sandbox/index.ts';
import { run, type Sandbox } from '../../sandbox/sandbox.ts';
import { type Finding, ok, warning } from './examination.ts';
import { programVersion } from './programs.ts';

const LEAST_BUBBLEWRAP = '0.8';

export async function trySandbox(settings: Settings | undefined, engine: Engine | undefined): Promise<Finding[]> {
  const choice = chooseSandbox(settings);
  const name = await nameOf(choice);
  const sandbox = await (engine ? engine.sandbox() : openSandbox(tmpdir(), [], choice));
  const findings = [ok(`${name} passes its self-test`)];
  if (choice.engine === 'bubblewrap' && (settings?.CONTRIB_RUNNER_ENGINE || settings?.CONTRIB_RUNNER_IMAGE))
    findings.push(warning('the level is L1, which takes no engine and no image', 'Set CONTRIB_RUNNER_LEVEL=L2.'));
  if (choice.engine === 'runsc' && !(await canListFiles(sandbox))) {
    const summary = '`ls PATH` and `stat PATH` fail in this gVisor, and so will a script or test that uses them';
    findings.push(warning(summary, 'If yours do, install runsc from March 2023 or later.'));
  }
  return findings;
}

async function nameOf(choice: Choice): Promise<string> {
  if ('image' in choice) return `L2: ${choice.engine} with ${choice.image}`;
  const version = await programVersion('bubblewrap', describeHost([]).programs.bwrap, LEAST_BUBBLEWRAP);
  return `${choice.engine === 'runsc' ? 'L2: gVisor inside ' : ''}bubblewrap ${version}`;
}

async function canListFiles(sandbox: Sandbox): Promise<boolean> {
  const limits = { timeMs: 30_000, memoryMb: 64, diskMb: 1, processes: 8, outputBytes: 4096 };
  const outcome = await run(sandbox, { command: ['ls', '/tmp'], limits });
  return outcome.status === 'exited' && outcome.code === 0;
}
