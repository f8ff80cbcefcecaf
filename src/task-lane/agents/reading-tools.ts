import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { defineTool, type Tool } from '../../models/tools.ts';
import { shownText } from '../../repo/masked-diff.ts';
import { isRegular } from '../../repo/tree.ts';
import { oneLine, plural } from '../../support/text.ts';
import { masked } from '../task.ts';
import type { Turn } from '../turn.ts';
import { treePath } from './paths.ts';
import { answering, mistake } from './refusals.ts';
import { pathsInRun, runOnDraft } from './terminal.ts';

const MAX_LISTED = 300;
const MAX_MATCHES = 100;
const MAX_FILE_CHARACTERS = 60_000;

export const pathParameter = z.string().describe('From the root of the repository.');

/** A regular file that a model may see. */
export async function readable({ draft }: Turn, path: string) {
  const file = await draft.read(path);
  if (!file) {
    const isFolder = draft.paths().some((each) => each.startsWith(`${path}/`));
    throw mistake(`${isFolder ? `${path} is a folder` : `There is no file ${path}`}. Use list_files.`);
  }
  if (!isRegular(file)) throw mistake(`${path} is a link or a submodule, and those are not followed.`);
  if (draft.hides(path)) throw mistake(`${path} may hold credentials, so it is shown to no model.`);
  if (file.content.includes(0)) throw mistake(`${path} is not a text file.`);
  return file;
}

/** Every file under a folder, or only its own entries where that would be too many. */
export function listing(paths: readonly string[], folder = ''): string {
  const inside = paths.filter((path) => `${path}/`.startsWith(folder));
  if (inside.length <= MAX_LISTED) return inside.join('\n');
  const entries = [...new Set(inside.map((path) => path.slice(0, path.indexOf('/', folder.length) + 1) || path))];
  const rest =
    entries.length > MAX_LISTED ? [`[and ${plural(entries.length - MAX_LISTED, 'more entry', 'more entries')}]`] : [];
  return [...entries.slice(0, MAX_LISTED), ...rest].join('\n');
}

export function readingTools(turn: Turn): Tool<never>[] {
  const { draft, base, hold } = turn;
  return [
    defineTool({
      name: 'list_files',
      description: 'Lists the files in a folder of the repository.',
      parameters: z.object({ path: pathParameter.default('.') }),
      run: answering(({ path }) => {
        const files = listing(draft.paths(), /^\.?\/?$/.test(path) ? '' : `${treePath(path)}/`);
        if (!files) throw mistake(`There is no folder ${path}.`);
        return files;
      }),
    }),
    defineTool({
      name: 'read_file',
      description: 'Gives the text of one file.',
      parameters: z.object({ path: pathParameter }),
      run: answering(async ({ path }) => {
        // Masked before it is cut, or half of a secret could stay.
        const { content } = await readable(turn, treePath(path));
        const note = isUtf8(content)
          ? ''
          : '[Not UTF-8: \\xE9 stands for one byte. Only terminal can change this file.]\n';
        const text = note + shownText(content, (each) => masked(hold.task, each)).replace(/^\uFEFF/, '');
        if (text.length <= MAX_FILE_CHARACTERS) return text;
        const shown = text.slice(0, MAX_FILE_CHARACTERS);
        return `${shown}\n[Cut in line ${shown.split('\n').length}. Read the rest with terminal and sed -n.]`;
      }),
    }),
    defineTool({
      name: 'search',
      description: 'Finds the lines of the repository that match a regular expression.',
      parameters: z.object({ pattern: z.string().min(1) }),
      run: answering(async ({ pattern }) => {
        const outcome = await runOnDraft(base, draft, { pattern, paths: pathsInRun(draft), maxMatches: MAX_MATCHES });
        if (outcome.status === 'limit')
          throw mistake(`The search reached its limit on ${outcome.limit}. Narrow the pattern.`);
        const lines = masked(hold.task, outcome.output).split('\n');
        const more = lines.length > MAX_MATCHES ? ['[More lines match. Narrow the pattern.]'] : [];
        return (
          [...lines.slice(0, MAX_MATCHES).map((line) => oneLine(line, 300)), ...more].join('\n') || 'No line matches.'
        );
      }),
    }),
  ];
}
