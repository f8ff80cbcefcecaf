import type { Sandbox } from '../../sandbox/sandbox.ts';
import { type SecretMatch, scanForSecrets } from './secrets.ts';

/** For what an agent says, as against the files that it writes. */
export async function secretsInProse(text: string, host: { sandbox(): Promise<Sandbox> }): Promise<SecretMatch[]> {
  // Plain prose has no word as long as a key or a connection string, and is spared a probe.
  if (!/\S{16}/.test(text)) return [];
  const [secrets = []] = await scanForSecrets([{ path: "an agent's words", text }], await host.sandbox());
  return secrets;
}
