import type { SecretMatch } from '../../src/engine/secrets.ts';
import { serve } from '../shared/serve.ts';
import { scan } from './scan.ts';

/** Well under the host's cap on a reply, even if every character needs an escape. */
const PAGE_CHARACTERS = 100_000;

let unsent: SecretMatch[] = [];

// A question with a text starts a scan; one without asks for the next page of its matches.
void serve<{ text?: string }>(async ({ text }) => {
  if (text !== undefined) unsent = await scan(text);
  let count = 0;
  for (let size = 0; count < unsent.length && size < PAGE_CHARACTERS; count++)
    size += (unsent[count]?.value.length ?? 0) + 20;
  return { matches: unsent.splice(0, count), more: unsent.length > 0 };
});
