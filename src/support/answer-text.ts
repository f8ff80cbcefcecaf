import { SluiceError } from './errors.ts';
import { isTooDeep, TOO_DEEP } from './json.ts';

const MAX_MB = 20;

/** The body of another server's answer, read no further than the limit. `source` names that server. */
export async function answerText({ body }: Response, source: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_MB << 20) throw new SluiceError(`The answer of ${source} is over the limit of ${MAX_MB} MB.`);
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  if (isTooDeep(text)) throw new SluiceError(`The answer of ${source} ${TOO_DEEP}.`);
  return text;
}
