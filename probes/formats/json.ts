import type { SyntaxQuestion } from '../../src/engine/formats/protocol.ts';
import { Unreadable } from '../shared/answers.ts';
import { parseJson, refuseDeepJson } from '../shared/json.ts';

const TOOLS_WITH_COMMENTS = `[tj]sconfig devcontainer devcontainer-feature eslintrc babelrc babel.config swcrc jshintrc
  oxlintrc mocharc markdownlint hintrc luarc biome deno turbo nx tslint typedoc tsdoc api-extractor rush cspell knip
  wrangler renovate angular nest-cli pyrightconfig appsettings launchsettings language-configuration`;

const ALLOWS_COMMENTS = new RegExp(
  `\\.jsonc$|(^|/)\\.(vscode|devcontainer|zed|cursor|vs|theia)/|(^|[/.])(${TOOLS_WITH_COMMENTS.split(/\s+/).join('|')})([.-][^/]*)?\\.json$`,
  'i',
);

function strict(text: string): void {
  refuseDeepJson(text);
  try {
    JSON.parse(text);
  } catch (error) {
    // The other parser is slower, and says where.
    parseJson(text);
    throw new Unreadable((error as Error).message.replace(/ in JSON at .*/s, ''));
  }
}

function commented(text: string): void {
  const isOnlyComments = text.replace(/\/\/.*|\/\*.*?(?:\*\/|$)/g, '').trim() === '';
  if (!isOnlyComments) parseJson(text, 'jsonc');
}

function lines(text: string): void {
  for (const [index, line] of text.split('\n').entries()) {
    const failure = line.trim() === '' ? undefined : failureOf(strict, line);
    if (!failure) continue;
    throw new Unreadable(failure.message, {
      position: { line: index + 1, column: failure.answer.position?.column ?? 1 },
    });
  }
}

const json5 = (text: string): void => void parseJson(text, 'json5');

function failureOf(read: (text: string) => void, text: string): Unreadable | undefined {
  try {
    read(text);
    return undefined;
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}

/** A file is read as its name says, or as loosely as its base version needs. */
export function readJson({ path, text, earlier }: SyntaxQuestion): void {
  const named = /\.json5$/i.test(path) ? json5 : /\.(jsonl|ndjson)$/i.test(path) ? lines : undefined;
  const usual = named ?? (ALLOWS_COMMENTS.test(path) ? commented : strict);
  const failure = failureOf(usual, text);
  if (!failure) return;

  if (earlier?.trim()) {
    const habit = [usual, commented, lines, json5].find((read) => !failureOf(read, earlier));
    (habit ?? usual)(text);
    return;
  }
  const hasComments = /^\s*\/[/*]|,\s+\/\//m.test(text) && !/(^|\/)(package|composer)\.json$/.test(path);
  if (hasComments && !failureOf(commented, text)) failure.answer.dialect = 'JSON with comments';
  else if (text.trim() && !failureOf(lines, text)) failure.answer.dialect = 'JSON Lines';
  throw failure;
}
