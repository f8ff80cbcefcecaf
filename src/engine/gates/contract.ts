import { type ChangedFile, textOf } from '../../repo/change.ts';
import { isRegular } from '../../repo/tree.ts';
import { plural } from '../../support/text.ts';
import type { Base } from '../base.ts';
import { formatOf } from '../formats/index.ts';
import type { ContractVersion, Problem } from '../formats/protocol.ts';
import { readContracts } from '../formats/protocol.ts';
import {
  added,
  asOnBase,
  findingIn,
  newHosts,
  outcomeOf,
  problemsIn,
  type Revised,
  revisedOf,
  unreadable,
} from './content.ts';
import type { Gate } from './gate.ts';

/** How many files in a row may refer to one another. */
const MAX_HOPS = 10;

const isData = (path: string) => ['json', 'yaml'].includes(formatOf(path) ?? '');

export const mayBeContract = (path: string): boolean => isData(path) || /(^|\/)llms\.txt$/i.test(path);

/** Asks about both versions, and sends the files that their references name until none is lacking. */
async function examine(base: Base, { path, text, earlier }: Revised, changed: readonly ChangedFile[]) {
  const now: ContractVersion = { path, text, files: {} };
  const was: ContractVersion | undefined = earlier === undefined ? undefined : { path, text: earlier, files: {} };
  const onBase = async (each: string) => {
    const entry = base.tree.entries.get(each);
    return entry && isRegular(entry) && isData(each) ? ((await base.tree.readText(each)) ?? null) : null;
  };

  for (let hop = 0; hop <= MAX_HOPS; hop++) {
    const answers = await readContracts([{ ...now, earlier: was }, ...(was ? [was] : [])], await base.sandbox());
    const needed = answers.flatMap((answer) => (answer.status === 'needs' ? answer.paths : []));
    for (const each of needed) {
      const edit = changed.find((file) => file.path === each);
      if (was) was.files[each] = await onBase(each);
      now.files[each] = edit ? (edit.after ? textOf(edit.after) : null) : await onBase(each);
    }
    if (needed.length > 0) continue;

    const [after = [], before = []] = answers.map((answer) => (answer.status === 'needs' ? [] : problemsIn(answer)));
    const [current, previous] = answers.map((answer) => (answer.status === 'parsed' ? answer : undefined));
    const problems = current
      ? [...current.changes, ...added(before, after), ...newHosts(current.urls, previous?.urls)]
      : after;
    const findings = problems.map((problem) => findingIn(path, problem));
    const isContract = !current || current.kind !== undefined;
    return { isContract, before, after, findings, paths: [path, ...Object.keys(now.files)] };
  }
  const message = `Its references pass the limit of ${MAX_HOPS} files in a row`;
  const tooLong = unreadable({ status: 'invalid', message });
  return { isContract: true, before: [], after: [tooLong], findings: [findingIn(path, tooLong)], paths: [path] };
}

export const contract: Gate = {
  name: 'contract',
  rejectCode: 'contract',
  runsCode: false,
  async run({ change: { files }, base }) {
    const all = [];
    for (const revised of files.filter(({ path }) => mayBeContract(path)).flatMap(revisedOf))
      all.push(await examine(base, revised, files));
    const audits = all.filter(({ isContract }) => isContract);
    const [subject, seen] = [plural(audits.length, 'contract'), audits.flatMap(({ paths }) => paths)];
    return outcomeOf(audits, { subject, seen, files, kind: 'an OpenAPI file, a JSON Schema or an llms.txt' });
  },
};

/** What the gate finds in a file of the base; undefined if it is no contract. */
export async function contractProblems(base: Base, path: string): Promise<Problem[] | undefined> {
  const { isContract, after } = await examine(base, await asOnBase(base, path), []);
  return isContract ? after : undefined;
}
