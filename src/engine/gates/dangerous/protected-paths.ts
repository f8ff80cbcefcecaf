import type { ChangedFile } from '../../../repo/change.ts';
import { deniedBecause } from '../../../repo/denylist.ts';
import { sha256 } from '../../../support/digest.ts';
import type { Work } from '../../evidence/accounts.ts';
import { kindByName } from '../../evidence/file-kinds.ts';
import { roleOf, settingsChangeOf } from '../../roles.ts';
import type { Finding, GateInput } from '../gate.ts';

const UNTRIED = {
  dependencies: "alters dependencies or how they are installed. The tests ran with the base's",
  scripts: "alters the project's scripts. The base's were run",
  settings: "alters the settings of the project's tools. The base's were used",
};

/** Files that only a person may judge: those on the denylist, and those that runs take from the base. */
export function protectedPaths({ change, base }: GateInput): { findings: Finding[]; work: Work[] } {
  const findings = change.files.flatMap((changed): Finding | [] => {
    const file = changed.path;
    const shared = {
      weight: 'doubt',
      file,
      identity: contentOf(changed),
      mend: 'Read this part of the change yourself.',
    } as const;
    const alters = settingsChangeOf(changed)?.alters;
    if (alters === 'nothing') return [];
    if (alters) return { ...shared, rule: alters, message: `${file} ${UNTRIED[alters]}.` };

    const reason = deniedBecause(file, base.config);
    if (!reason) return [];
    const rule = ['source', 'test'].includes(roleOf(file)) ? 'protected_source' : 'protected_path';
    return { ...shared, rule, message: `${file} is on the denylist: ${reason}.` };
  });
  const settings = change.files.filter((file) => kindByName(file, base.config) === 'settings');
  const work = settings.map(
    ({ path: file }): Work => ({ file, done: 'nothing', covers: true, note: 'only a person can judge it' }),
  );
  return { findings, work };
}

/** A waiver then covers this one edit, not every later edit of the file. */
const contentOf = ({ after }: ChangedFile): string => (after ? sha256(after.content) : 'deleted');
