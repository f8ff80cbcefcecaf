import { isMap, isScalar, isSeq } from 'yaml';
import { nearest } from '../config/mistakes.ts';
import { offsetOf, plainValue, readYaml } from '../config/read-yaml.ts';
import { SluiceError } from '../support/errors.ts';
import { readNamedFile } from '../support/files.ts';
import { oneLine } from '../support/text.ts';
import { misreadingOf, proseOf } from './prose.ts';
import { STORY_MEND, type Story, storySchema } from './story.ts';

const MAX_BYTES = 256 * 1024;

export async function readTaskFile(path: string): Promise<Story> {
  return parseTaskFile(await readNamedFile(path, MAX_BYTES, { mend: 'Give the path of a task file.' }), path);
}

export function parseTaskFile(bytes: Uint8Array, label: string): Story {
  if (bytes.length > MAX_BYTES) {
    throw new SluiceError(`${label} is over the limit of ${MAX_BYTES / 1024} KB.`, { mend: 'Split the task.' });
  }
  const { text, document, refuse } = readYaml(bytes, label, 'failsafe');
  const plain = plainValue(document, label);
  const [title, description] = [document.get('title', true), document.get('description', true)];
  const rules = rulesIn(document.get('rules', true));
  for (const node of [title, description, ...(rules ?? [])].filter(isScalar)) {
    const mistake = misreadingOf(node, text, { isRule: rules?.includes(node) ?? false });
    if (mistake) throw refuse(mistake, node.range?.[0] ?? 0);
  }
  const written = {
    title: proseOf(title, text, { hasComments: true }),
    description: proseOf(description, text),
    rules: rules?.map((rule) => proseOf(rule, text) ?? rule),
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
  const isUnlisted = path[0] === 'rules' && !rules && document.has('rules');
  const mend = isUnlisted ? 'Put each rule on a line of its own, after "- ".' : STORY_MEND;
  throw refuse({ cause: message, mend }, offsetOf(document, path));
}

/** The entries of a list, or of a mapping from the rules' numbers. */
function rulesIn(node: unknown): unknown[] | undefined {
  if (isSeq(node)) return node.items;
  const isNumbered = isMap(node) && node.items.every(({ key }, index) => String(key) === String(index + 1));
  return isNumbered ? node.items.map(({ value }) => value) : undefined;
}
