import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isWorking, nextState } from '../../src/task-lane/states.ts';

describe('the state machine', () => {
  const at = (status, corrections = 0) => ({ status, corrections, blocked: null });
  const said = (gate, verdict) => ({ type: 'verdict', gate, verdict, maxCorrections: 2 });
  const block = { type: 'block', origin: 'infra', reason: 'down' };
  const STEPS = [
    ...[true, false].map((qaApproved) => ({ type: 'finish', qaApproved })),
    ...['qa', 'secops'].flatMap((gate) => [said(gate, 'approved'), said(gate, 'changes_requested')]),
    block,
    { type: 'resume' },
  ];

  test('only SecOps leads to the person, and only a correction that is made is counted', () => {
    const property = fc.property(fc.array(fc.constantFrom(...STEPS), { maxLength: 80, size: 'max' }), (steps) => {
      let state = at('in_progress');
      for (const step of steps) {
        let next;
        try {
          next = nextState(state, step);
        } catch {
          continue;
        }
        expect(state.status).not.toBe('awaiting_user');
        if (next.status === 'awaiting_user')
          expect([state.status, step]).toEqual(['awaiting_secops', said('secops', 'approved')]);
        const corrects = step.verdict === 'changes_requested' && next.status === 'in_progress';
        expect(next.corrections).toBe(state.corrections + (corrects ? 1 : 0));
        expect(next.corrections).toBeLessThanOrEqual(2);
        if (!isWorking(next.status) && next.blocked) expect(nextState(next, { type: 'resume' })).toEqual(state);
        state = next;
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test('a correction beyond the cap blocks by policy; with no Dev, the code is the origin', () => {
    const refusal = said('secops', 'changes_requested');
    expect(nextState(at('awaiting_secops', 1), refusal)).toEqual(at('in_progress', 2));
    expect(nextState(at('awaiting_secops', 2), refusal).blocked.origin).toBe('policy');
    expect(nextState(at('awaiting_secops'), { ...refusal, maxCorrections: undefined }).blocked.origin).toBe('code');
  });

  test('no gate speaks out of turn', () => {
    expect(() => nextState(at('awaiting_qa'), said('secops', 'approved'))).toThrow(/does not allow/);
    expect(() => nextState(at('in_progress'), said('qa', 'changes_requested'))).toThrow(/does not allow/);
  });
});
