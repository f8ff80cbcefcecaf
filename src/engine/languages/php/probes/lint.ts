import { spawnSync } from 'node:child_process';
import type { Invalid } from '../../analysis.ts';
import type { ParsedFile } from './parse.ts';
import { is, isClassLike } from './tree.ts';

const COMPLAINT = /(?:Parse|Fatal) error: +(.*) in Standard input code on line (\d+)/s;
const ENDS_EARLY = /unexpected end of file|^Unclosed '.'( on line \d+)?$|^Unterminated comment/;
const LOOKS_LIKE_CODE =
  /^\s*(namespace [\w\\]+[;\s]|declare\(|use [\w\\]+;|((final|abstract) )?(class|trait|interface|enum) \w+[^\n<]*\s*\{|function \w+\(.*\$|return \[)/m;
const NOT_A_PAGE = /^(```|~~~|diff --git |--- |@@ |<{7} )/;

/** What PHP's own compiler says against a file. It runs none of it. */
export function complaintOfPhp(text: string): Invalid | undefined {
  const settings = ['display_errors=1', 'log_errors=0', 'html_errors=0', 'error_reporting=-1', 'short_open_tag=0'];
  const { status, stdout, error } = spawnSync('php', ['-n', ...settings.flatMap((each) => ['-d', each]), '-l'], {
    input: text,
    encoding: 'utf8',
  });
  if (status === 0) return undefined;
  const [, message, line] = COMPLAINT.exec(stdout ?? '') ?? [];
  if (!message) throw error ?? new Error(`php -l ended with ${status}`);
  const isOnLastLine = Number(line) >= text.trimEnd().split('\n').length;
  return {
    status: 'invalid',
    message: message.replace(/^syntax error, /, ''),
    position: { line: Number(line), column: columnOf(message, text.split('\n')[Number(line) - 1] ?? '') },
    endsEarly: ENDS_EARLY.test(message) || (isOnLastLine && message.includes('unexpected string content')),
  };
}

/** PHP names the line and the token, but not the column. */
function columnOf(message: string, line: string): number {
  const token = /unexpected [\w -]*"(.+?)"(,|$)/.exec(message)?.[1];
  const isTheOnly = token && line.includes(token) && line.indexOf(token) === line.lastIndexOf(token);
  return (isTheOnly ? line.indexOf(token) : Math.max(0, line.search(/\S/))) + 1;
}

/** Any text outside `<?php` is valid, since it is printed. In a file of code that is a mistake. */
export function strayText({ text, nodes, positionAt }: ParsedFile): Invalid | undefined {
  const invalid = (message: string, at: number): Invalid => ({ status: 'invalid', message, position: positionAt(at) });
  const start = Math.max(0, text.search(/\S/));
  const opening = text.search(/<\?(php|=)/i);
  if (NOT_A_PAGE.test(text.slice(start))) return invalid('It has text before `<?php`', start);
  if (opening < 0) {
    const isCode = LOOKS_LIKE_CODE.test(text) && !/^<\w/.test(text.slice(start));
    return isCode ? invalid('It lacks the opening `<?php`, so PHP would print it and not run it', start) : undefined;
  }
  const printed = nodes.filter((node) => is(node, 'text') && node.text.trim() && !node.text.startsWith('#!'));
  const declares = nodes.some((node) => isClassLike(node) || is(node, 'function_definition'));
  const isPage = printed.some((node) => node.text.includes('<') || node.parent?.parent?.parent);
  const stray = printed.find((node) => /^\s*(```|~~~)\s*$/.test(node.text)) ?? (declares && !isPage && printed[0]);
  if (!stray) return undefined;
  return invalid('It has text outside `<?php`, which PHP would print', stray.start + stray.text.search(/\S/));
}
