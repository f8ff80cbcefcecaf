import type { Tree } from '../../repo/tree.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Toolchain } from './toolchain.ts';

export interface SourceText {
  path: string;
  text: string;
}

export interface Position {
  line: number;
  column: number;
}

/** One use of something that reaches outside the file's own computation. */
export interface CapabilityUse extends Position {
  capability: string;
}

export type Analysis =
  | {
      status: 'parsed';
      /** False for a file of types alone, which no test can load. */
      hasRuntimeCode: boolean;
      /** Reading the environment is the capability `environment`. */
      capabilities: CapabilityUse[];
    }
  | { status: 'invalid'; message: string; position?: Position };

export interface Language {
  /** The name that agents see for a file that this language owns, such as `typescript`. */
  nameOf(path: string): string;
  owns(path: string): boolean;
  /** Parses in the sandbox, and answers in the order asked. `tree` is the base, for its manifests. */
  analyse(sources: SourceText[], context: { sandbox: Sandbox; tree: Tree }): Promise<Analysis[]>;
  toolchain: Toolchain;
}
