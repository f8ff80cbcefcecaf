import type { GateInput, GateOutcome } from './gates/gate.ts';
import type { Step } from './task-types.ts';

/** A gate that has been started, perhaps before its turn. */
export interface Started {
  /** Gives it its turn. */
  outcome(): Promise<GateOutcome>;
  /** For when the check ends first. Resolves once it has cleared up. */
  abandon(): Promise<unknown>;
}

export function startGate({ gate, mode }: Step, input: Omit<GateInput, 'stopsAtFault' | 'turn'>): Started {
  let hasTurn = false;
  let settle = { give: () => {}, refuse: (_: Error) => {} };
  const turn = new Promise<void>((give, refuse) => {
    settle = { give, refuse };
  });
  const progress: GateInput['progress'] = (event) => hasTurn && input.progress(event);
  // A fault that the owner has waived ends nothing, so the gate must go on to the other files.
  const mayBeWaived = input.base.config.waive.some((fingerprint) => fingerprint.startsWith(`${gate.name}:`));
  const running = gate.run({ ...input, progress, turn, stopsAtFault: mode === 'reject' && !mayBeWaived });
  const ended = Promise.allSettled([running, turn]);
  return {
    outcome() {
      hasTurn = true;
      settle.give();
      return running;
    },
    abandon() {
      settle.refuse(new Error('The check has ended.'));
      return ended;
    },
  };
}
