import { TASK_TYPE_NAMES, type TaskTypeName } from '../../config/repo-config.ts';
import type { Report } from '../../engine/report.ts';
import { NO_SCORE } from '../../engine/score/index.ts';
import type { SluiceError } from '../../support/errors.ts';
import type { CheckOptions, Format } from '../commands/check.ts';
import { explain } from '../mistake.ts';
import { lookOf, printJson, streamsAreJoined } from '../output.ts';
import { renderMarkdown } from '../report/markdown.ts';
import { toSarif } from '../report/sarif.ts';
import { renderReport } from '../report/text.ts';

export const formatOf = (options: CheckOptions): Format => (options.json ? 'json' : (options.format ?? 'text'));

/** The default where --task is absent, or names none. */
export const taskTypeOf = ({ task, file }: CheckOptions): TaskTypeName =>
  TASK_TYPE_NAMES.find((name) => name === task) ?? (file === undefined ? 'feature' : 'refactor');

export function printReport(report: Report, format: Format): void {
  if (format === 'json') printJson(report);
  else if (format === 'sarif') printJson(toSarif(report));
  else if (format === 'markdown') process.stdout.write(`${renderMarkdown(report)}\n`);
  else {
    const gatesAreShown = streamsAreJoined() && report.gates.length > 0;
    const text = renderReport(report, lookOf(process.stdout), { gates: !gatesAreShown });
    process.stdout.write(`${gatesAreShown ? '\n' : ''}${text}\n`);
  }
}

/** A program that reads the report gets one even when no gate could start. A person has had the line on stderr. */
export function printMistakeAsReport(error: SluiceError, options: CheckOptions): void {
  if (formatOf(options) === 'text') return;
  const report: Report = {
    verdict: 'error',
    reject_code: null,
    origin: error.origin,
    task_type: taskTypeOf(options),
    base_commit: '',
    files: [],
    seed: options.seed ?? 0,
    summary: error.message,
    gates: [],
    score: NO_SCORE,
    error: explain(error),
    notes: [],
    duration_ms: 0,
  };
  printReport(report, formatOf(options));
}
