import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { isMap, isScalar, isSeq, Scalar } from 'yaml';
import { nearest } from '../config/mistakes.ts';
import { offsetOf, plainValue, readYaml } from '../config/read-yaml.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { STORY_MEND, type Story, storySchema } from './story.ts';

const MAX_BYTES = 256 * 1024;

export async function readTaskFile(path: string): Promise<Story> {
  const bytes = await buffer(createReadStream(path, { end: MAX_BYTES })).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === 'ENOENT' ? `There is no file ${path}.` : `${path} cannot be read (${code}).`;
    throw new SluiceError(cause, { mend: 'Give the path of a task file.' });
  });
  return parseTaskFile(bytes, path);
}

export function parseTaskFile(bytes: Uint8Array, label: string): Story {
  if (bytes.length > MAX_BYTES) {
    throw new SluiceError(`${label} is over the limit of ${MAX_BYTES / 1024} KB.`, { mend: 'Split the task.' });
  }
  const { text, document, refuse } = readYaml(bytes, label, 'failsafe');
  const plain = plainValue(document, label);
  const written = {
    title: sentenceOf(document.get('title', true), text),
    description: sentenceOf(document.get('description', true), text),
    rules: rulesOf(document.get('rules', true), text),
  };
  const known = Object.entries(written).filter(([, value]) => value !== undefined);
  const parsed = storySchema.safeParse(
    isMap(document.contents) ? Object.assign({}, plain, Object.fromEntries(known)) : plain,
  );
  if (parsed.success) return parsed.data;

  // A mistyped key also shows as a missing one, and the mistyping is the cause.
  const { issues } = parsed.error;
  const [unknown] = issues.flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue.keys : []));
  if (unknown !== undefined) {
    const mend = `Did you mean "${nearest(unknown, Object.keys(storySchema.shape))}"?`;
    throw refuse({ cause: `unknown key "${oneLine(unknown, 60)}"`, mend }, offsetOf(document, [unknown]));
  }
  const { message = '', path = [] } = issues[0] ?? {};
  throw refuse({ cause: message, mend: STORY_MEND }, offsetOf(document, path));
}

/** A list, or a mapping from the rules' numbers. */
function rulesOf(node: unknown, text: string): unknown[] | undefined {
  if (isSeq(node)) return node.items.map((item) => sentenceOf(item, text) ?? item);
  const isNumbered = isMap(node) && node.items.every(({ key }, index) => String(key) === String(index + 1));
  return isNumbered ? node.items.map(({ value }) => sentenceOf(value, text) ?? value) : undefined;
}

/** Prose as it was typed: YAML alone would make a mapping of "send(): throws", and cut "Closes #12" short. */
function sentenceOf(node: unknown, text: string): string | undefined {
  if (!(isScalar(node) || isMap(node)) || !node.range) return undefined;
  const [start, end] = node.range;
  if (isMap(node)) return text.slice(start, end).trim().replace(/\s+/g, ' ');
  const [cutOff = ''] = (node.type === Scalar.PLAIN && /^[ \t]+#\S.*/.exec(text.slice(end))) || [];
  return `${node.value ?? ''}${cutOff}`;
}
