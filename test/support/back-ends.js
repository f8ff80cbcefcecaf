import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../src/sandbox/find-program.ts';
import { newFolder, writeFiles } from './repos.js';

export const GVISOR = { CONTRIB_RUNNER_LEVEL: 'L2', CONTRIB_RUNNER_ENGINE: 'runsc' };

export const lacksGvisor = process.env.CI !== 'true' && !findProgram('runsc');

/** Puts the stand-in on PATH as `engine`. `env` chooses it. */
export function standIn(engine, image = 'stand-in') {
  const program = join(import.meta.dirname, 'stand-in-engine.js');
  const state = newFolder();
  writeFiles(state, {
    calls: '',
    [`bin/${engine}`]: `#!/bin/sh\nexec '${process.execPath}' '${program}' ${engine} '${state}' "$@"\n`,
  });
  chmodSync(join(state, 'bin', engine), 0o755);
  return {
    state,
    env: {
      PATH: `${state}/bin:${process.env.PATH}`,
      CONTRIB_RUNNER_LEVEL: 'L2',
      CONTRIB_RUNNER_ENGINE: engine,
      CONTRIB_RUNNER_IMAGE: image,
    },
    calls: () =>
      readFileSync(join(state, 'calls'), 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    containers: () => readdirSync(state).filter((name) => name.startsWith('container-')),
  };
}
