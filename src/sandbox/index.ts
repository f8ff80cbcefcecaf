import { bubblewrap } from './bubblewrap/index.ts';
import { type Choice, chooseSandbox } from './choice.ts';
import { container } from './container/index.ts';
import { gvisor } from './gvisor/index.ts';
import type { Sandbox } from './sandbox.ts';
import { selfTest } from './self-test.ts';

/** The only way to a sandbox: one that has passed its self-test. `privateFolders` stay hidden wherever they are. */
export async function openSandbox(
  scratchParent: string,
  privateFolders: string[] = [],
  choice: Choice = chooseSandbox(),
): Promise<Sandbox> {
  const sandbox = await backEnd(choice, privateFolders);
  await selfTest(sandbox, scratchParent);
  return sandbox;
}

function backEnd(choice: Choice, privateFolders: string[]): Sandbox | Promise<Sandbox> {
  if (choice.engine === 'bubblewrap') return bubblewrap(privateFolders);
  return choice.engine === 'runsc' ? gvisor(privateFolders) : container(choice);
}
