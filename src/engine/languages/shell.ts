import { parse } from 'shell-quote';

/** One of the commands that `&&`, `;` or line breaks join. */
export interface ShellCommand {
  text: string;
  /** As written, quotes and all, up to the first operator. */
  words: string[];
  /** What follows the words: a pipe, a redirection or an alternative. */
  rest: string;
  /** What joins it to the next. */
  joiner: string;
}

// shell-quote forgets how a word was quoted, and a runner must get its globs and `$(…)` exactly as they were written.
const WORD = /(?:[^\s'"\\;&|<>()`$]|\\[\s\S]|'[^']*'|"(?:[^"\\]|\\[\s\S])*"|`[^`]*`|\$\((?:[^()]|\([^()]*\))*\)|\$)+/;
const TOKEN = new RegExp(`#.*|\\\\\\n|&&|\\|\\||\\d?[<>]+&?|(${WORD.source})|[^ \\t\\r]`, 'g');
const KEYWORD = /^(if|for|while|until|case|\{|!)$/;

export function splitCommands(script: string): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let tokens: RegExpExecArray[] = [];
  let depth = 0;
  const finish = (joiner: string) => {
    const [first, last] = [tokens[0], tokens.at(-1)];
    if (!first || !last) return;
    const end = last.index + last[0].length;
    const operator = tokens.find(([, word]) => word === undefined)?.index ?? end;
    const words = tokens.filter(({ index }) => index < operator).map(([word]) => word);
    commands.push({ text: script.slice(first.index, end), words, rest: script.slice(operator, end), joiner });
    tokens = [];
  };
  for (const token of script.matchAll(TOKEN)) {
    const [text] = token;
    if (tokens.length === 0 && KEYWORD.test(text)) return [{ text: script, words: [], rest: script, joiner: '&&' }];
    if (text === '(' || text === ')') depth += text === '(' ? 1 : -1;
    if (depth === 0 && ['&&', ';', '\n'].includes(text)) finish(text === '&&' ? text : ';');
    else if (!text.startsWith('#') && text !== '\\\n') tokens.push(token);
  }
  finish('&&');
  return commands;
}

/** What a program receives for a word, with variables and globs left as they are. */
export function unquoted(word = ''): string {
  try {
    const [value = ''] = parse(word, (name) => `$${name}`);
    return typeof value === 'string' ? value : 'pattern' in value ? value.pattern : word;
  } catch {
    return word;
  }
}

export const isAssignment = (word = ''): boolean => /^[A-Za-z_]\w*=/.test(word);
