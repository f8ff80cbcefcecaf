import type { z } from 'zod';
import type { Base } from '../base.ts';
import type { Program } from './program.ts';

export interface SourceFile {
  path: string;
  content: Buffer;
}

/** One thing that a listed scanner found. */
export interface Hit {
  /** The scanner's own name for its rule. */
  rule: string;
  message: string;
  file: string;
  line: number;
  weight: 'fault' | 'doubt' | 'note';
  /** Stands for the flagged text, and so stays the same when lines move. */
  identity: string;
  /** For a secret: the text to mask. */
  literals?: string[];
}

interface Invocation<Report> {
  /** All that the program sees of any repository, in its working folder. */
  files: readonly SourceFile[];
  args: string[];
  /** The exit codes of a finished scan. */
  codes: number[];
  /** Of the JSON that it prints. */
  report: z.ZodType<Report>;
  env?: Record<string, string>;
}

export interface ScanContext {
  base: Base;
  /** What `rules` gave. */
  rules: SourceFile[];
  /** Runs the program in the sandbox, without network. Throws unless it ends in time with a report. */
  run<Report>(invocation: Invocation<Report>): Promise<Report>;
}

/** An outside program that `secops.scanners` can list. One that cannot vouch for its scan throws. */
export interface Scanner {
  /** How to get it, as a sentence. */
  install: string;
  /** Its hits are secrets, which count wherever they are and are never cached. */
  findsSecrets?: boolean;
  /** Programs beside it that it starts. */
  companions?: string[];
  reads(path: string): boolean;
  /** Its rules and settings, which never come from the change. */
  rules(base: Base, program: Program): Promise<SourceFile[]>;
  scan(files: readonly SourceFile[], context: ScanContext): Promise<Hit[]>;
}
