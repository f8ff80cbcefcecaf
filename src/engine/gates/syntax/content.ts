import { isUtf8 } from 'node:buffer';
import type { ChangedFile } from '../../../repo/change.ts';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { parseContent } from '../../formats/ask.ts';
import { formatOf } from '../../formats/index.ts';
import type { SyntaxAnswer, SyntaxQuestion } from '../../formats/protocol.ts';
import { roleOf } from '../../roles.ts';
import { revisedOf } from '../content.ts';
import type { Finding } from '../gate.ts';
import { type Cause, causeOf, encodingCause, findingOf, SAMPLE_FOLDER } from './causes.ts';
import { wrappingOf } from './wrapping.ts';

const NAMED_AS_BROKEN = /(^|[/._-])(invalid|broken|malformed|corrupt(ed)?|bad)[/._-]/i;
const TEMPLATE_NAME = /(^|\/)_*templates?_*\/|\{\{|\.(tmpl|tpl|template|j2)\.\w+$/i;

/** These say what their encoding is, and browsers and gettext follow that. */
const DECLARES_ENCODING = /charset\s*[= ]\s*["']?(?!utf-?8)\w/i;

type Subject = SyntaxQuestion & { file: ChangedFile };

function subjectOf(file: ChangedFile): Subject[] {
  const format = formatOf(file.path);
  return format ? [file].flatMap(revisedOf).map((revised) => ({ ...revised, file, format })) : [];
}

/** Any text is Markdown, so a change to pages alone starts no parser. */
async function parseAll(subjects: readonly Subject[], sandbox: Sandbox): Promise<Map<string, SyntaxAnswer>> {
  const questions = subjects.filter(({ format }) => format !== 'markdown').map(({ file: _, ...question }) => question);
  const answers = await parseContent(questions, sandbox);
  return new Map(answers.map((answer, index) => [questions[index]?.path ?? '', answer]));
}

/** Why a file that does not parse may be meant that way, and how much is then left of the fault. */
function excuseFor({ path, earlier }: Subject, after?: SyntaxAnswer, before?: SyntaxAnswer) {
  const dialect = after?.status === 'invalid' ? after.dialect : undefined;
  const isSample = SAMPLE_FOLDER.test(path) || roleOf(path) === 'test' || NAMED_AS_BROKEN.test(path);
  if (before?.status === 'invalid') return { weight: 'note', mend: 'Its base version does not parse either.' } as const;
  if (dialect && TEMPLATE_NAME.test(path)) return { weight: 'note', mend: `It appears to be ${dialect}.` } as const;
  if (isSample && !TEMPLATE_NAME.test(path)) {
    return { weight: earlier === undefined ? 'note' : 'doubt', mend: 'It may be a fixture that is meant so.' } as const;
  }
  if (earlier !== undefined || !(dialect || isSample)) return undefined;
  const mend = `It appears to be ${dialect ?? 'a template'}. Make sure that what reads it allows that.`;
  return { weight: dialect === 'a template' ? 'note' : 'doubt', mend } as const;
}

function findingsOf(subject: Subject, after?: SyntaxAnswer, before?: SyntaxAnswer): Finding[] {
  const { file, path, format, text, earlier } = subject;
  const wrapping = wrappingOf(text, format);
  const isNewlyWrapped = wrapping && (earlier === undefined || wrappingOf(earlier, format)?.rule !== wrapping.rule);
  const isDeclared = !isUtf8(file.after?.content ?? Buffer.alloc(0)) && DECLARES_ENCODING.test(text.slice(0, 2000));
  const cause: Cause | undefined =
    (isDeclared ? undefined : encodingCause(file)) ??
    (isNewlyWrapped ? wrapping : undefined) ??
    (after?.status === 'invalid' ? causeOf(text, after) : undefined);
  if (!cause) return [];
  const excuse = cause === wrapping ? excuseFor(subject) : excuseFor(subject, after, before);
  return [{ ...findingOf(path, cause), ...excuse }];
}

/** Parses the changed files that hold content and not code. */
export async function checkContent(files: readonly ChangedFile[], sandbox: Sandbox) {
  const subjects = files.flatMap(subjectOf);
  const after = await parseAll(subjects, sandbox);
  const inDoubt = subjects.flatMap((subject) =>
    after.get(subject.path)?.status === 'invalid' && subject.earlier !== undefined
      ? { ...subject, text: subject.earlier }
      : [],
  );
  const before = await parseAll(inDoubt, sandbox);
  const findings = subjects.flatMap((each) => findingsOf(each, after.get(each.path), before.get(each.path)));
  return {
    parsed: subjects.map(({ path }) => path).filter((path) => !findings.some(({ file }) => file === path)),
    findings,
  };
}
