import { afterAll, describe, test, vi } from 'vitest';
import { openSandbox } from '../../src/sandbox/index.ts';
import { GVISOR, lacksGvisor, standIn } from '../support/back-ends.js';
import { newFolder } from '../support/repos.js';
import { sandboxConformance } from '../support/sandbox-conformance.js';

/** An engine is used only when asked for, since it is somebody's own and needs an image. */
function realEngine(engine) {
  const variable = `TEST_${engine.toUpperCase()}_IMAGE`;
  const image = process.env[variable];
  return {
    name: engine,
    env: () => ({ CONTRIB_RUNNER_LEVEL: 'L2', CONTRIB_RUNNER_ENGINE: engine, CONTRIB_RUNNER_IMAGE: image }),
    whyNot: !image && `${variable} names no image`,
  };
}

const BACK_ENDS = [
  { name: 'bubblewrap', env: () => ({ CONTRIB_RUNNER_LEVEL: 'L1' }) },
  { name: 'gVisor', env: () => GVISOR, whyNot: lacksGvisor && 'runsc is not installed' },
  { name: 'a stand-in for docker', env: () => standIn('docker').env },
  realEngine('docker'),
  realEngine('podman'),
];

describe.each(BACK_ENDS)('$name', ({ name, env, whyNot }) => {
  if (whyNot) {
    process.stderr.write(`Conformance is skipped for ${name}: ${whyNot}.\n`);
    test.skip(whyNot, () => {});
    return;
  }
  afterAll(() => vi.unstubAllEnvs());
  sandboxConformance(() => {
    for (const [variable, value] of Object.entries(env())) vi.stubEnv(variable, value);
    return openSandbox(newFolder());
  });
});
