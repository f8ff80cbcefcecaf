import { parse, type ValueNode } from '@humanwhocodes/momoa';
import { MAX_NESTING, positionAt, TOO_DEEP, Unreadable } from './answers.ts';

export type JsonMode = 'json' | 'jsonc' | 'json5';

/** Counted before parsing, since the parser recurses. Gives the number of brackets that stay open. */
export function refuseDeepJson(text: string): number {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\\n]|\\.)*"?|\/\/.*|[[\]{}]/g)) {
    if (token === ']' || token === '}') depth -= 1;
    if ((token === '[' || token === '{') && ++depth > MAX_NESTING)
      throw new Unreadable(TOO_DEEP, { position: positionAt(text, index) });
  }
  return depth;
}

const TOKENS: Record<string, string> = {
  LBrace: '{',
  RBrace: '}',
  LBracket: '[',
  RBracket: ']',
  Colon: ':',
  Comma: ',',
};

function inPlainWords(message: string): string {
  if (message.startsWith("Unexpected character '/'")) return 'It has a comment, which plain JSON does not allow';
  return message
    .replace(/( found\.)? \(\d+:\d+\)$/, '')
    .replace(/token (\w+)/, (_, name: string) => (name in TOKENS ? `'${TOKENS[name]}'` : name.toLowerCase()));
}

export function parseJson(text: string, mode: JsonMode = 'json'): ValueNode {
  const isLeftOpen = refuseDeepJson(text) > 0;
  if (text.trim() === '') throw new Unreadable('It is empty', { position: { line: 1, column: 1 } });
  try {
    return parse(text, { mode, allowTrailingCommas: mode !== 'json' }).body;
  } catch (error) {
    const { message, line, column } = error as Error & { line?: number; column?: number };
    throw new Unreadable(inPlainWords(message), {
      position: { line: line ?? 1, column: column ?? 1 },
      endsEarly: /end of input/i.test(message) || (isLeftOpen && line === text.trimEnd().split('\n').length),
    });
  }
}
