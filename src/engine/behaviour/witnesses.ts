import type { Catalogue, Plan, Target } from './catalogue.ts';
import { both, type Pair } from './pair.ts';
import { type Difference, type Excuse, ruleAlone } from './referee.ts';
import { joined } from './sequences.ts';
import { shrink } from './shrink.ts';
import type { Side } from './side.ts';

/** Turns cases on which the versions disagreed into the smallest that can be confirmed. */
export interface Witnesses {
  /** One for each function that differs. */
  readonly differences: Difference[];
  /** One for each excuse. */
  readonly notes: Difference[];
  /** Those on which the incumbent kept disagreeing with itself. */
  readonly unsteady: Target[];
  /** Whether a difference in this function would tell nothing new. */
  isSettled(target: Target | undefined): boolean;
  /** `earlier` gives the cases that ran before it on the same state of the file. */
  pursue(plan: Plan, earlier: () => Plan[]): Promise<'same' | 'dropped' | 'differs'>;
  addNote(note: Difference): void;
  shrinkNotes(): Promise<void>;
}

const TRIES = { difference: 2500, note: 150, hang: 50 };
const MAX_STATE_INQUIRIES = 8;
const MAX_UNCONFIRMED = 3;

export function openWitnesses(
  sides: Pair<Side>,
  openFresh: () => Pair<Side>,
  catalogue: Catalogue,
  deadline: number,
): Witnesses {
  const differences = new Map<Target | undefined, Difference>();
  const notes = new Map<Excuse | undefined, Difference>();
  const unconfirmed = new Map<Target | undefined, number>();
  let stateInquiries = 0;

  async function smallest(start: Difference, maxTries: number): Promise<Difference> {
    let best = start;
    const isAlike = (other: Difference) =>
      other.excuse === start.excuse &&
      !differences.has(other.plan.targets.at(-1)) &&
      (other.after.ending === 'hung') === (start.after.ending === 'hung');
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

  /** In new sandboxes the incumbent must do just what it did, and the new version still something else. */
  async function confirmed(candidates: Difference[]): Promise<Difference | undefined> {
    const fresh = openFresh();
    try {
      await both(fresh, (side) => side.outline().then(() => side.load([])));
      for (const { plan, before } of candidates) {
        const [again] = await ruleAlone([plan], fresh, catalogue);
        if (again?.status === 'differs' && !again.excuse && JSON.stringify(again.before) === JSON.stringify(before))
          return again;
      }
      return undefined;
    } finally {
      fresh.before.stop();
      fresh.after.stop();
    }
  }

  const isSettled: Witnesses['isSettled'] = (target) =>
    differences.has(target) || (unconfirmed.get(target) ?? 0) >= MAX_UNCONFIRMED;

  const addNote: Witnesses['addNote'] = (note) => {
    if (!notes.has(note.excuse)) notes.set(note.excuse, note);
  };

  const pursue: Witnesses['pursue'] = async (plan, earlier) => {
    let [ruling] = await ruleAlone([plan], sides, catalogue);
    const history = ruling?.status === 'same' ? earlier() : [];
    if (history.length > 0 && stateInquiries++ < MAX_STATE_INQUIRIES)
      [ruling] = await ruleAlone([joined([...history, plan])], sides, catalogue);
    if (ruling?.status !== 'differs') return ruling?.status ?? 'dropped';
    if (ruling.excuse) addNote(ruling);
    const target = ruling.plan.targets.at(-1);
    if (ruling.excuse || isSettled(target)) return 'differs';

    const small = await smallest(ruling, ruling.after.ending === 'hung' ? TRIES.hang : TRIES.difference);
    const difference = await confirmed([small, ruling]);
    if (difference) differences.set(difference.plan.targets.at(-1), difference);
    else unconfirmed.set(target, (unconfirmed.get(target) ?? 0) + 1);
    return difference ? 'differs' : 'dropped';
  };

  return {
    get differences() {
      return [...differences.values()];
    },
    get notes() {
      return [...notes.values()];
    },
    get unsteady() {
      return [...unconfirmed].flatMap(([target, count]) => (target && count >= MAX_UNCONFIRMED ? target : []));
    },
    isSettled,
    pursue,
    addNote,
    async shrinkNotes() {
      for (const [excuse, note] of notes) notes.set(excuse, await smallest(note, TRIES.note));
    },
  };
}
