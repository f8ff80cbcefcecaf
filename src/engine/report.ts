import type { TaskTypeName } from '../config/repo-config.ts';
import type { Origin } from '../support/errors.ts';

export type GateName =
  | 'size'
  | 'syntax'
  | 'secrets'
  | 'dangerous'
  | 'api_compat'
  | 'unit_tests'
  | 'behaviour'
  | 'candidate_tests'
  | 'benchmark'
  | 'a11y'
  | 'docs'
  | 'i18n_check'
  | 'contract'
  | 'project_checks';

export type GateStatus = 'passed' | 'failed' | 'inconclusive' | 'error';

export type Verdict = 'passed' | 'rejected' | 'inconclusive' | 'error';

export type RejectCode =
  | 'no_change'
  | 'size'
  | 'syntax'
  | 'secrets'
  | 'dangerous'
  | 'api_break'
  | 'tests'
  | 'timeout'
  | 'behaviour'
  | 'candidate_tests'
  | 'benchmark'
  | 'a11y'
  | 'docs'
  | 'i18n'
  | 'contract'
  | 'project_checks';

/** What a finding does to the verdict. */
export type Effect = 'reject' | 'flag' | 'list';

/** What is wrong, where, and what to do. */
export interface Observation {
  /** The kind of finding within its gate, in snake_case. */
  rule: string;
  /** One sentence. */
  message: string;
  mend?: string;
  file?: string;
  /** Counted from 1, in the file as the change leaves it. */
  line?: number;
  column?: number;
  /** The name of the test that it concerns. */
  test?: string;
  /** The name of the base's function that it concerns. */
  function?: string;
  /** Output of a run, over several lines. */
  detail?: string;
}

export interface ReportedFinding extends Observation {
  effect: Effect | 'waived';
  /** What an owner lists under `waive`. It does not change when lines move. */
  fingerprint: string;
  /** The line that the finding points at. */
  excerpt?: string;
}

export interface GateResult {
  gate: GateName;
  status: GateStatus;
  summary: string;
  /** Set when the findings that decided the status are all in one file. */
  file?: string;
  duration_ms: number;
  /** Whether the gate ran the change, so that its words may carry private text out of the sandbox. */
  runs_code: boolean;
  findings: ReportedFinding[];
  evidence: Record<string, unknown>;
}

export type ScorePartName =
  'tests' | 'safety' | 'readability' | 'performance' | 'diff_quality' | 'explanation' | 'size';

export interface Score {
  /** From 0 to 100. */
  total: number;
  /** The incumbent's total. */
  baseline: number;
  engine_version: number;
  /** Each value is from 0 to 1. Empty for a change that was rejected or could not be judged. */
  parts: Partial<Record<ScorePartName, { weight: number; value: number; reason: string }>>;
}

export interface Report {
  verdict: Verdict;
  reject_code: RejectCode | null;
  /** `code` when rejected, the cause's origin for an error, otherwise null. */
  origin: Origin | null;
  task_type: TaskTypeName;
  base_commit: string;
  /** The paths that the change touches. */
  files: string[];
  seed: number;
  /** The deciding fact, in one sentence. */
  summary: string;
  gates: GateResult[];
  score: Score;
  /** Why Sluice could not judge; only with the verdict `error`. */
  error?: { message: string; mend?: string; detail?: string };
  /** What a reader should know about how the change was judged. */
  notes: string[];
  duration_ms: number;
}
