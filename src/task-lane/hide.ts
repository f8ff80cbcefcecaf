import type { Base } from '../engine/base.ts';
import { maskSecrets, secretsInProse } from '../engine/secrets.ts';
import { mapStrings } from '../support/json.ts';

/** A fingerprint is left out: it looks like a secret, and an owner must be able to copy it. */
function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Object.entries(value ?? {}).flatMap(([key, each]) => (key === 'fingerprint' ? [] : stringsIn(each)));
}

/** A JSON value without any secret that the built-in scan finds in it: a model may quote one that nothing has flagged. */
export async function withoutSecrets<T>(base: Base, value: T): Promise<T> {
  const secrets = await secretsInProse(stringsIn(value).join('\n'), base);
  return secrets.length === 0 ? value : mapStrings(value, (text) => maskSecrets(text, secrets));
}
