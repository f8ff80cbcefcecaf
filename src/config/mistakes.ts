import { distance } from 'fastest-levenshtein';
import type { YAMLError } from 'yaml';
import type { z } from 'zod';
import { oneLine } from '../support/text.ts';
import { knownPlaces } from './known-keys.ts';

export interface Mistake {
  cause: string;
  mend: string;
}

const quoted = (value: unknown): string => `"${oneLine(String(value), 60)}"`;

export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = word.toLowerCase().slice(0, 60);
  // "denylist" means `deny`, though it is as many edits from other keys.
  const cost = (key: string) => distance(typed, key) / (typed.startsWith(key) || key.startsWith(typed) ? 10 : 1);
  return known.toSorted((a, b) => cost(a) - cost(b))[0];
}

export function explainYamlError({ code, message, pos }: YAMLError, text: string): Mistake {
  if (text.startsWith('```', pos[0])) return { cause: 'this is a Markdown fence', mend: 'Remove the ``` lines.' };
  switch (code) {
    case 'TAB_AS_INDENT':
      return { cause: 'it is indented with a tab', mend: 'Indent with spaces.' };
    case 'DUPLICATE_KEY':
      return {
        cause: `the key ${quoted(text.slice(pos[0], pos[0] + 60).split(':')[0])} appears twice`,
        mend: 'Keep one of the two.',
      };
    case 'MULTIPLE_DOCS':
      return { cause: 'a second document starts here', mend: 'Remove the --- line.' };
    case 'TAG_RESOLVE_FAILED':
      return { cause: 'YAML reads a value that starts with ! as a tag', mend: 'Put it in quotes.' };
    default:
      return {
        cause: `this is not valid YAML (${message})`,
        mend: 'Check the indentation, and put quotes around a value that holds ": " or starts with a symbol.',
      };
  }
}

const EXPECTED: Record<string, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
};

/** What would be of the expected type without its quotes. */
const QUOTED: Record<string, RegExp> = { 'a number': /^-?\d+(\.\d+)?$/, 'true or false': /^(true|false)$/ };

function describe(value: unknown): string {
  if (value === null || value === undefined) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'string' ? quoted(value) : `the ${typeof value} ${value}`;
}

const keysAt = (path: readonly PropertyKey[]): string[] =>
  knownPlaces().find((place) => place.path.join() === path.filter((part) => typeof part === 'string').join())?.keys ??
  [];

function explainUnknownKey(unknown: string, path: readonly PropertyKey[]): Mistake {
  const cause = `unknown key ${quoted(unknown)}`;
  const homes = knownPlaces().filter(({ keys }) => keys.includes(unknown));
  const home = homes.find((place) => place.path[0] === path[0]) ?? homes[0];
  if (!home) return { cause, mend: `Did you mean "${nearest(unknown, keysAt(path))}"?` };
  if (home.path.length === 0) return { cause, mend: 'It belongs at the top level, without indentation.' };
  return { cause, mend: `It belongs ${home.isList ? 'in an entry of' : 'under'} "${home.path.join('.')}".` };
}

export function explainIssue(issue: z.core.$ZodIssue): Mistake {
  const key = issue.path.findLast((part) => typeof part === 'string');
  const subject = key ? `${typeof issue.path.at(-1) === 'number' ? 'an entry of ' : ''}"${key}"` : 'the file';
  const { input } = issue;

  if (issue.code === 'unrecognized_keys') return explainUnknownKey(issue.keys[0] ?? '', issue.path);
  if (input === undefined && typeof issue.path.at(-1) === 'string')
    return { cause: `${subject} is missing`, mend: 'Add it.' };
  if (issue.code === 'invalid_value') {
    const what = key === 'tasks' ? 'task type for a challenge' : `value for ${subject}`;
    return { cause: `${describe(input)} is no ${what}`, mend: `Use ${issue.values.join(' or ')}.` };
  }
  if (issue.code === 'too_big' && issue.origin === 'number')
    return { cause: `${subject} is too large`, mend: `Make it ${issue.maximum} at most.` };
  if (issue.code === 'too_small' && issue.origin === 'number')
    return {
      cause: `${subject} is too small`,
      mend: `Make it ${issue.inclusive ? 'at least' : 'over'} ${issue.minimum}.`,
    };
  if (issue.code === 'custom') return { cause: `${subject} is not valid`, mend: issue.message };
  if (issue.code === 'too_small') return { cause: `${subject} is empty`, mend: 'Give it a value, or remove it.' };

  const expected = issue.code === 'invalid_type' ? (EXPECTED[issue.expected] ?? issue.expected) : 'a command or false';
  const cause = `${subject} must be ${expected}, and is ${describe(input)}`;
  if (issue.code === 'invalid_type' && issue.expected === 'object') {
    if (key && key !== 'files') return { cause, mend: `Its keys are ${keysAt(issue.path).join(', ')}.` };
    return { cause, mend: `Write it as in "${key ? '- path: src/slug.js' : 'test: node --test'}".` };
  }
  const isQuoted = typeof input === 'string' && QUOTED[expected]?.test(input);
  if (isQuoted) return { cause, mend: 'Remove the quotes.' };
  const needsQuotes = expected !== EXPECTED.boolean && ['boolean', 'number'].includes(typeof input);
  return { cause, mend: needsQuotes ? 'Put it in quotes if it is meant as text, or remove it.' : 'Correct it.' };
}
