import { isRegular } from '../../../repo/tree.ts';
import type { Subject } from '../../behaviour/pair.ts';
import type { InspectedSource } from '../../inspection.ts';
import { roleOf, withBaseSettings } from '../../roles.ts';
import type { GateInput } from '../gate.ts';

/** The changed source files that have code to call, and the base's suite. */
export async function sourcesToCall({ change, base, inspection, progress, testCommand, turn }: GateInput) {
  const suite = await base.suite({ command: testCommand, progress });
  const sources = (await inspection.sources()).filter(
    ({ file, after }) =>
      file.after &&
      isRegular(file.after) &&
      roleOf(file.path) === 'source' &&
      !suite.owns(file.path) &&
      (after?.status !== 'parsed' || after.hasRuntimeCode),
  );
  const shared = {
    turn,
    workspace: await base.workspace(),
    files: withBaseSettings(change.files),
    credentials: suite.facts.setup.credentials,
  };
  const subjectOf = ({ file, language }: InspectedSource): Subject => ({ ...shared, language, path: file.path });
  return { suite, sources, subjectOf };
}
