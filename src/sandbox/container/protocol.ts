/**
 * An engine carries only stdin, stdout and stderr, so a relay in the container carries the rest.
 * To it go a `Job` as one line of JSON, then the command's input as lines of base64, and an empty line at its end.
 * From it come lines of a `Channel`, a space and base64. A run can forge them, and so says no more than it could anyway.
 */
export interface Job {
  command: string[];
  env: Record<string, string>;
  cwd: string;
  /** Copied into `cwd`, the topmost first. */
  layers: string[];
  removed: string[];
  /** Paths of the files to send back. */
  collect: string[];
  /** Where the run may write. One that is full when the command fails is the cause. */
  scratchFolders: string[];
  cores: number | undefined;
}

export type Channel = 'stdout' | 'stderr' | 'replies' | 'status' | `file${number}`;
