import { joined } from '../calls/sequences.ts';
import type { Catalogue, Plan, Target } from './catalogue.ts';
import type { Branches } from './changed.ts';
import { type Difference, type Excuse, marksOf, placesOf, strongestFirst, turnOf } from './kinds.ts';
import type { Pair } from './pair.ts';
import { type Ruling, ruleAlone } from './referee.ts';
import { shrink } from './shrink.ts';
import type { Side } from './side.ts';

/** Turns cases on which the versions disagreed into the smallest that can be confirmed. */
export interface Witnesses {
  /** One for each kind. */
  readonly differences: Difference[];
  /** The strongest for each excuse. */
  readonly notes: Difference[];
  /** Those on which the incumbent kept disagreeing with itself. */
  readonly unsteady: Target[];
  /** Those on which the versions disagreed in results too large to read. */
  readonly tooLong: Target[];
  /** Whether this difference would tell nothing new. */
  isKnown(difference: Difference): boolean;
  /** Whether some difference is known wherever this case went, or none can be confirmed there. */
  isFamiliar(seen: Pick<Difference, 'plan' | 'trail'>): boolean;
  /** `earlier` gives the cases that ran before it on the same state of the file. */
  pursue(plan: Plan, earlier: () => Plan[]): Promise<Ruling['status']>;
  addNote(note: Difference): void;
  shrinkNotes(): Promise<void>;
}

const TRIES = { first: 2500, later: 500, note: 150, hang: 50 };
const MAX_STATE_INQUIRIES = 8;
const MAX_UNCONFIRMED = 3;
const MAX_DETOURS = 3;

const endingOf = ({ plan, before, after }: Difference): string => {
  const { path, args } = plan.calls.at(-1) ?? {};
  return JSON.stringify([path, args, before.value, after.value]);
};

export function openWitnesses(
  sides: Pair<Side>,
  otherSides: () => Promise<Pair<Side> | undefined>,
  catalogue: Catalogue,
  branches: Pair<Branches>,
  deadline: number,
): Witnesses {
  const differences: Difference[] = [];
  const known = { marks: new Set<string>(), places: new Set<string>() };
  const detours = new Map<string, number>();
  const tooLong = new Set<Target>();
  const notes = new Map<Excuse | undefined, Difference>();
  const unconfirmed = new Map<Target | undefined, number>();
  let stateInquiries = 0;

  async function smallest(start: Difference, maxTries: number): Promise<Difference> {
    let best = start;
    const isAlike = (other: Difference) =>
      other.excuse === start.excuse &&
      turnOf(other) === turnOf(start) &&
      // It may become a known kind only by losing earlier calls that had no part in it.
      (!!other.excuse || !isKnown(other) || endingOf(other) === endingOf(best));
    async function firstHolding(plans: Plan[]): Promise<Plan | undefined> {
      if (performance.now() > deadline) return undefined;
      const rulings = await ruleAlone(plans, sides, catalogue, { isPatient: false });
      const holding = rulings.find((ruling) => ruling.status === 'differs' && isAlike(ruling));
      if (holding?.status !== 'differs') return undefined;
      best = holding;
      return holding.plan;
    }
    await shrink(start.plan, firstHolding, maxTries);
    return best;
  }

  /** In other sandboxes the incumbent must do just what it did, and the new version still something else. */
  async function confirmed(candidates: Difference[]): Promise<Difference | undefined> {
    const others = await otherSides();
    if (!others) return undefined;
    for (const { plan, before, trail } of candidates) {
      const [again] = await ruleAlone([plan], others, catalogue);
      if (again?.status === 'differs' && !again.excuse && JSON.stringify(again.before) === JSON.stringify(before))
        return { ...again, trail };
    }
    return undefined;
  }

  const isHopeless = ({ targets }: Plan) => {
    const target = targets.at(-1);
    return (unconfirmed.get(target) ?? 0) >= MAX_UNCONFIRMED || (!!target && tooLong.has(target));
  };

  const isKnown: Witnesses['isKnown'] = (difference) =>
    isHopeless(difference.plan) || marksOf(difference, branches).every((mark) => known.marks.has(mark));

  function learn(difference: Difference): void {
    for (const mark of marksOf(difference, branches)) known.marks.add(mark);
    for (const place of placesOf(difference, branches)) known.places.add(place);
  }

  const addNote: Witnesses['addNote'] = (note) => {
    const earlier = notes.get(note.excuse);
    if (!earlier || strongestFirst(turnOf(note), turnOf(earlier)) < 0) notes.set(note.excuse, note);
  };

  const pursue: Witnesses['pursue'] = async (plan, earlier) => {
    let [ruling] = await ruleAlone([plan], sides, catalogue);
    const history = ruling?.status === 'same' ? earlier() : [];
    if (history.length > 0 && stateInquiries++ < MAX_STATE_INQUIRIES)
      [ruling] = await ruleAlone([joined([...history, plan])], sides, catalogue);
    const last = plan.targets.at(-1);
    // A longer case may only have added up to too much, and a shorter one will show the same.
    if (ruling?.status === 'too_long' && last && plan.calls.length === 1) tooLong.add(last);
    if (ruling?.status !== 'differs') return ruling?.status ?? 'dropped';
    if (ruling.excuse) addNote(ruling);
    const target = ruling.plan.targets.at(-1);
    if (ruling.excuse || isKnown(ruling)) return 'differs';

    const tries = differences.length === 0 ? TRIES.first : TRIES.later;
    const shrunk = await smallest(ruling, ruling.after.ending === 'hung' ? TRIES.hang : tries);
    // Its trail may be that of a longer case, of which it is the start.
    const [alone] = await ruleAlone([shrunk.plan], sides, catalogue, { isPatient: false });
    const small = alone?.status === 'differs' ? { ...shrunk, trail: alone.trail } : shrunk;
    if (isKnown(small)) {
      // What else the case passed through on its way may yet differ by itself, so it is tried a few times.
      for (const mark of marksOf(ruling, branches)) {
        detours.set(mark, (detours.get(mark) ?? 0) + 1);
        if ((detours.get(mark) ?? 0) >= MAX_DETOURS) known.marks.add(mark);
      }
      return 'differs';
    }
    const difference = await confirmed([small, ruling]);
    if (!difference) {
      unconfirmed.set(target, (unconfirmed.get(target) ?? 0) + 1);
      return 'dropped';
    }
    differences.push(difference);
    learn(difference);
    return 'differs';
  };

  return {
    differences,
    get notes() {
      // The same difference on an odd input tells nothing more.
      return [...notes.values()].filter((note) => !marksOf(note, branches).every((mark) => known.marks.has(mark)));
    },
    get unsteady() {
      return [...unconfirmed].flatMap(([target, count]) => (target && count >= MAX_UNCONFIRMED ? target : []));
    },
    get tooLong() {
      return [...tooLong];
    },
    isKnown,
    isFamiliar: (seen) => isHopeless(seen.plan) || placesOf(seen, branches).every((place) => known.places.has(place)),
    pursue,
    addNote,
    async shrinkNotes() {
      for (const [excuse, note] of notes) notes.set(excuse, await smallest(note, TRIES.note));
    },
  };
}
