import type { Change } from '../../repo/change.ts';
import { bullets } from '../../support/text.ts';
import type { Task } from '../task.ts';
import type { Item } from '../verdict.ts';

const MAX_LINES = 100;

export const numbered = (lines: readonly string[]): string =>
  lines.map((line, index) => `${index + 1}. ${line}`).join('\n');

export function bulleted(lines: readonly string[], max = MAX_LINES): string {
  const rest = lines.length > max ? [`… and ${lines.length - max} more`] : [];
  return bullets([...lines.slice(0, max), ...rest]);
}

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

export const storyText = ({ title, description, rules }: Task): string =>
  paragraphs(`# Task: ${title}`, description, `## Rules\n\n${numbered(rules)}`);

export const changedFiles = ({ files }: Change): string =>
  bulleted(files.map(({ path, before, after }) => `${path}${before ? (after ? '' : ' (removed)') : ' (new)'}`));

export const placeOf = ({ file, line }: Item): string => (file ? `${file}${line ? `:${line}` : ''}: ` : '');

const MAX_ITEMS = 20;
const ITEMS_IN_DETAIL = 5;

export function blockingItems(items: readonly Item[]): string {
  const lines = items
    .filter(({ blocking }) => blocking)
    .map((item, index) => {
      const detail = index < ITEMS_IN_DETAIL && item.detail ? `\n${item.detail}`.replaceAll('\n', '\n    ') : '';
      return `${placeOf(item)}${item.message}${detail}`;
    });
  return bulleted(lines, MAX_ITEMS);
}
