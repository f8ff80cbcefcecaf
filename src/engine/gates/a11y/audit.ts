import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { oneLine } from '../../../support/text.ts';
import { auditMarkup } from '../../formats/ask.ts';
import { newHosts } from '../../formats/hosts.ts';
import type { Markup, Problem } from '../../formats/protocol.ts';
import { added, findingIn, type Revised, unreadable } from '../content.ts';
import type { Finding } from '../gate.ts';
import type { Sample } from './calls.ts';

/** One file's problems on each side, and what the gate says about the step between them. */
export interface Audit {
  before: Problem[];
  after: Problem[];
  findings: Finding[];
}

type Versions = Pick<Revised, 'text' | 'earlier'>;

async function auditEach(path: string, versions: readonly Versions[], sandbox: Sandbox) {
  const questions = versions.flatMap(({ text, earlier }) => [
    { path, text, earlier },
    ...(earlier === undefined || earlier === text ? [] : [{ path, text: earlier }]),
  ]);
  const answers = (await auditMarkup(questions, sandbox)).map(
    (answer): Omit<Markup, 'status'> =>
      answer.status === 'parsed'
        ? answer
        : { problems: [{ ...unreadable(answer), element: 'something cannot be read' }], changes: [], urls: [] },
  );
  return versions.map(({ text, earlier }) => {
    const now = answers.shift();
    const was = earlier === undefined ? undefined : earlier === text ? now : answers.shift();
    const [before, after] = [was?.problems ?? [], now?.problems ?? []];
    const changes = [...(now?.changes ?? []), ...newHosts(now?.urls.map((url) => ({ url })) ?? [], was?.urls ?? [])];
    const fresh = after.some(({ rule }) => rule === 'unreadable') ? after : added(before, after);
    return { before, after, fresh, changes };
  });
}

export async function auditPage({ path, text, earlier }: Revised, sandbox: Sandbox): Promise<Audit> {
  const [{ before = [], after = [], fresh = [], changes = [] } = {}] = await auditEach(
    path,
    [{ text, earlier }],
    sandbox,
  );
  return { before, after, findings: [...changes, ...fresh].map((problem) => findingIn(path, problem)) };
}

const distinct = <Each extends Pick<Problem, 'message'>>(all: Each[]): Each[] =>
  all.filter(({ message }, index) => all.findIndex((other) => other.message === message) === index);

/** Its problems name the function and the rule alone, since the markup holds the tests' data. Findings say more. */
export async function auditSamples(path: string, samples: readonly Sample[], sandbox: Sandbox): Promise<Audit> {
  const versions = samples.map(({ before, after }) => ({ text: after?.html ?? '', earlier: before?.html }));
  const audits = await auditEach(path, versions, sandbox);
  const whole: Audit = { before: [], after: [], findings: [] };
  for (const [index, sample] of samples.entries()) {
    const { before = [], after = [], fresh = [], changes = [] } = audits[index] ?? {};
    const { function: name, line, call } = sample;
    const general = ({ rule, weight, element }: Markup['problems'][number]): Problem => {
      const message = `In the markup that ${name} returns, ${element}.`;
      return { rule, weight, message, identity: message, line };
    };
    whole.before.push(...before.map(general));
    whole.after.push(...after.map(general));
    for (const problem of [...changes, ...fresh]) {
      const isGuess = sample.after?.isPartial || (!sample.isRecorded && (!sample.after || changes.includes(problem)));
      whole.findings.push({
        ...findingIn(path, { ...problem, message: `In the markup that ${name} returns: ${problem.message}`, line }),
        weight: isGuess && problem.rule !== 'active_html' ? 'doubt' : problem.weight,
        identity: `${name} ${problem.message}`,
        detail: `${oneLine(call, 300)}\ngave: ${oneLine(sample.before?.html ?? 'no markup', 500)}\nnow gives: ${oneLine(sample.after?.html ?? 'no markup', 500)}`,
      });
    }
  }
  const findings = whole.findings.toSorted((a, b) => Number(b.weight === 'fault') - Number(a.weight === 'fault'));
  return { before: distinct(whole.before), after: distinct(whole.after), findings: distinct(findings) };
}
