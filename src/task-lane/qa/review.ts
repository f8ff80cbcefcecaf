import type { Progress } from '../../engine/progress.ts';
import type { Report } from '../../engine/report.ts';
import { commitsBetween } from '../../repo/commits.ts';
import { converse } from '../agents/converse.ts';
import { readingTools } from '../agents/reading-tools.ts';
import { terminalTool } from '../agents/terminal-tool.ts';
import { hasRules } from '../task.ts';
import type { Result, Turn } from '../turn.ts';
import type { Judgement } from '../verdict.ts';
import { itemsOf, qaGates, testsWith } from './gates.ts';
import { gapsIn } from './matrix.ts';
import { QA_SYSTEM, qaPrompt } from './prompt.ts';
import { verdictTool } from './verdict-tool.ts';

async function runQaGates({ repo, base, draft, hold, signal, progress }: Turn): Promise<Report> {
  const record: Progress = (event) => {
    if (event.type !== 'gate_ended') return progress(event);
    const { gate, status, summary } = event.result;
    hold.save({}, { type: 'gate', gate, status, summary }).catch(() => 'The write that ends the turn fails too.');
  };
  const all = await commitsBetween(repo, [hold.task.base_commit], [hold.task.tip]);
  const commits = all.filter(({ parents }) => parents.length < 2);
  return qaGates({ base, change: { ...draft.change(), commits }, signal, progress: record });
}

/** What the gates flagged goes with every verdict, for the person. */
function resultOf({ hold }: Turn, report: Report, { items, ...said }: Omit<Judgement, 'gate'>): Result {
  const approval = said.verdict === 'approved' ? { commit: hold.task.tip, matrix: said.coverage_matrix ?? [] } : null;
  return { judgement: { ...said, gate: 'qa', items: [...items, ...itemsOf(report)] }, values: { report, approval } };
}

const rejection = (turn: Turn, report: Report): Result =>
  resultOf(turn, report, { verdict: 'changes_requested', summary: report.summary, items: [] });

/** QA's turn: the gates first, and the model only for a change that they do not reject. */
export async function review(turn: Turn): Promise<Result> {
  const { base, draft, hold } = turn;
  const report = await runQaGates(turn);
  if (report.verdict === 'rejected') return rejection(turn, report);
  if (!hasRules(hold.task)) {
    const summary = report.verdict === 'passed' ? report.summary : 'No gate failed, but there is something to look at.';
    return resultOf(turn, report, { verdict: 'approved', summary, items: [] });
  }

  const cases = await testsWith(base, draft.change());
  const judgement = await converse(turn, 'qa', {
    system: QA_SYSTEM,
    prompt: await qaPrompt(turn, cases),
    tools: [...readingTools(turn), terminalTool(turn), verdictTool(hold.task.rules, cases)],
  });
  return resultOf(turn, report, judgement);
}

/** For a commit that is newer than QA's approval. It uses no model, and has a result only if the approval falls. */
export async function carryApprovalOver(turn: Turn): Promise<Result | undefined> {
  const { base, draft, hold } = turn;
  const { approval, tip, rules } = hold.task;
  if (approval?.commit === tip) return undefined;
  const report = await runQaGates(turn);
  if (report.verdict === 'rejected') return rejection(turn, report);
  const matrix = approval?.matrix ?? [];
  const items = gapsIn(matrix, rules, await testsWith(base, draft.change()));
  if (items.length > 0) {
    const summary = 'After the correction, the tests that QA approved no longer hold.';
    return resultOf(turn, report, { verdict: 'changes_requested', summary, items });
  }
  const text = "The gates and the approved coverage matrix still hold, so QA's approval carries over.";
  await hold.save({ report, approval: { commit: tip, matrix } }, { type: 'note', text });
  return undefined;
}
