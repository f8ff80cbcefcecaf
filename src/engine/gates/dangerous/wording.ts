import type { Capability } from '../../languages/analysis.ts';

const LEAVE_TO_CALLER = 'Leave that to the caller, and take the result as an argument.';

/** What a file with each capability does, and what its author can do instead. */
export const WORDING: Record<Capability, { does: string; mend: string }> = {
  code: { does: 'runs text or native code', mend: 'Write the code out, and call it directly.' },
  process: { does: 'starts or controls processes', mend: LEAVE_TO_CALLER },
  network: { does: 'uses the network', mend: LEAVE_TO_CALLER },
  file_read: { does: 'reads the file system', mend: LEAVE_TO_CALLER },
  file_write: { does: 'can write to the file system', mend: 'Return the data, and leave writing it to the caller.' },
  environment: { does: 'reads the environment', mend: LEAVE_TO_CALLER },
  host: { does: 'reads facts about its machine or process', mend: LEAVE_TO_CALLER },
  exit: { does: 'ends the process or sets its exit code', mend: 'Return, or throw an error.' },
  stream: { does: "opens one of the runtime's special streams", mend: 'Take the stream as an argument.' },
  markup: { does: 'writes raw HTML into a page', mend: 'Set text, or build elements.' },
  global_change: {
    does: 'changes a global, a built-in or the test framework',
    mend: 'Keep the value in the file itself.',
  },
  test_framework: { does: 'uses the test framework outside a test', mend: 'Move that into a test file.' },
  escape: {
    does: 'hands on a powerful object, or picks from it by a computed name',
    mend: 'Name the one member that is needed.',
  },
  computed_import: { does: 'can import a module by a computed name', mend: 'Import it by a fixed name.' },
  computed_call: {
    does: 'calls a method by a computed name',
    mend: 'Call it by name, or pick it from a table in this file.',
  },
  undeclared_import: {
    does: 'imports what is neither a dependency of the base nor one of its source files',
    mend: 'Use what the project has, or add the dependency to the base first.',
  },
  invisible: { does: 'holds an invisible or text-reordering character', mend: 'Remove it, or write it as an escape.' },
};
