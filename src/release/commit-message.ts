import { oneLine, printable } from '../support/text.ts';
import type { Evidence, Proposal } from './proposal.ts';

/** What forges and CI services obey anywhere in a message, and a harmless spelling of each. */
const ORDERS: [pattern: RegExp, replacement: string][] = [
  [/\[(?=[^[\]]*(?:skip|no[\s_-]*ci))/gi, '［'],
  [/(no)_(ci)/gi, '$1 $2'],
  [/(-by|skip-checks):/gi, '$1：'],
  [/@(?=\w)/g, '＠'],
  [/#(?=\w)/g, '＃'],
  [/!(?=\d)/g, '！'],
  [/\b(gh)-(?=\d)/gi, '$1 '],
  [/\/(issues|pulls?|merge_requests|work_items)\/(?=\d)/gi, '/$1/ '],
];

/** Text that reads the same, but cannot skip CI, close an issue, mention a person or pass for a trailer. */
export function inert(text: string): string {
  const visible = printable(text).replace(/\p{Cf}/gu, '');
  return ORDERS.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), visible);
}

const wrapped = (line: string): string[] => line.match(/\s*\S.{0,69}(?=\s|$)|\S+/g) ?? [''];

/** Every line is marked, so that none can begin a trailer, a patch or a comment. */
function quoted(text: string): string {
  const lines = inert(text).trim().split('\n');
  return lines
    .flatMap((line) => wrapped(line).map((part, index) => `> ${index === 0 ? part : part.trim()}`.trimEnd()))
    .join('\n');
}

const listed = (heading: string, { lines }: Evidence): string =>
  lines.length === 0 ? '' : [heading, ...lines.map((line) => `- ${inert(oneLine(line, 200))}`)].join('\n');

const word = (name: string): string => inert(name.replace(/[^\w.:/+-]+/g, '-').slice(0, 100));

const paragraphs = (...parts: string[]): string => `${parts.filter(Boolean).join('\n\n')}\n`;

export function promotionMessage(proposal: Proposal, verified: Evidence, approvedBy: string): string {
  const { title, task, explanation, evidence, author, model, lane } = proposal;
  // A branch that Dev has not touched may be a person's own work.
  const assisted = lane === 'task' && !model ? '' : `Assisted-by: ${word(author)}:${word(model || 'unknown')}\n`;
  return paragraphs(
    inert(oneLine(title, 200)),
    task ? `The task:\n\n${quoted(task)}` : '',
    explanation.trim() && `${word(author)} explains:\n\n${quoted(explanation)}`,
    listed('When it was submitted:', evidence),
    listed("On this commit's parent, with the whole suite:", verified),
    `${assisted}Approved-by: ${oneLine(approvedBy)}`,
  );
}

/** GitHub refuses a body of over 65,536 characters. */
const MAX_BLOCK = 15_000;

/** Inside code a forge obeys no markup or mention. The text is inert too, since a merge may copy it into a commit. */
function codeBlock(heading: string, text: string): string {
  const body = inert(text).trim().slice(0, MAX_BLOCK).replaceAll('```', "'''");
  return body && `### ${heading}\n\n\`\`\`text\n${body}\n\`\`\``;
}

/** The report of a pull request, in Markdown. */
export function promotionBody(proposal: Proposal, verified?: Evidence): string {
  const { task = '', explanation, evidence, author, model } = proposal;
  const gates = (lines: string[] = []) => lines.map((line) => oneLine(line, 400)).join('\n');
  return paragraphs(
    `Written by \`${word(author)}\` with \`${word(model || 'unknown')}\`, and approved in Sluice.`,
    codeBlock('The task', task),
    codeBlock("Its author's explanation", explanation),
    codeBlock('When it was submitted', gates(evidence.lines)),
    codeBlock("On this commit's parent, with the whole suite", gates(verified?.lines)),
  );
}

export function revertMessage({ title }: Proposal, commit: string, approvedBy: string): string {
  return paragraphs(
    `Revert "${inert(oneLine(title))}"`,
    `This reverts commit ${commit}.`,
    `Approved-by: ${oneLine(approvedBy)}`,
  );
}
