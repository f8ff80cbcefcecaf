import type { GateStatus } from '../../engine/report.ts';
import { asSluiceError } from '../../support/errors.ts';
import { hang, mendLines, quoted, wrap } from '../layout.ts';
import type { Look } from '../output.ts';
import { mark } from '../report/gate-line.ts';

/** One thing that the doctor tried. After a `warning` Sluice works, but does less than it could. */
export interface Diagnosis {
  name: string;
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  summary: string;
  mend?: string;
  detail?: string;
}

export type Finding = Omit<Diagnosis, 'name'>;

export const ok = (summary: string): Finding => ({ status: 'ok', summary });

export const warning = (summary: string, mend?: string, detail?: string): Finding => ({
  status: 'warning',
  summary,
  mend,
  detail,
});

export const failure = (summary: string, mend?: string): Finding => ({ status: 'failed', summary, mend });

export interface Examination {
  diagnoses: Diagnosis[];
  /** Runs `work` and records what `describe` makes of its result. A failure is recorded too, and gives undefined. */
  attempt<T>(name: string, work: () => Promise<T>, describe: (value: T) => Finding[]): Promise<T | undefined>;
  /** As `attempt`, for work that describes itself. False if it threw. */
  record(name: string, work: () => Promise<Finding[]>): Promise<boolean>;
}

export function beginExamination(): Examination {
  const diagnoses: Diagnosis[] = [];
  const attempt: Examination['attempt'] = async (name, work, describe) => {
    try {
      const value = await work();
      diagnoses.push(...describe(value).map((finding) => ({ name, ...finding })));
      return value;
    } catch (thrown) {
      const { message, mend, detail } = asSluiceError(thrown);
      diagnoses.push({ name, ...failure(message, mend), detail });
      return undefined;
    }
  };
  const record: Examination['record'] = async (name, work) =>
    (await attempt(name, work, (found) => found)) !== undefined;
  return { diagnoses, attempt, record };
}

const MARKED_AS: Partial<Record<Diagnosis['status'], GateStatus>> = {
  ok: 'passed',
  warning: 'inconclusive',
  failed: 'failed',
};

const INDENT = 15;

export function diagnosisLines({ name, status, summary, mend, detail }: Diagnosis, look: Look): string[] {
  const sign = MARKED_AS[status] ? mark(MARKED_AS[status], look) : look.dim('-');
  return [
    ...hang(`  ${sign} ${name.padEnd(INDENT - 4)}`, INDENT, wrap(summary, look, INDENT)),
    ...quoted(detail, look, INDENT),
    ...mendLines(mend, look, INDENT),
  ];
}
