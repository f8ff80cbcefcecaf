import { bubblewrap } from './bubblewrap/index.ts';
import type { Sandbox } from './sandbox.ts';
import { selfTest } from './self-test.ts';

/** The only way to a sandbox: one that has passed its self-test. `privateFolders` stay hidden wherever they are. */
export async function openSandbox(scratchParent: string, privateFolders: string[] = []): Promise<Sandbox> {
  const sandbox = bubblewrap(privateFolders);
  await selfTest(sandbox, scratchParent);
  return sandbox;
}
