import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextState } from '../../src/release/states.ts';

const START = { status: 'proposed', approved_from: null };
const walk = (steps) => steps.reduce((state, step) => state && nextState(state, step), START)?.status;

test.each([
  ['approve pass land', 'promoted'],
  ['approve pass land roll_back', 'rolled_back'],
  ['approve pass overtaken pass land', 'promoted'],
  ['approve stop', 'proposed'],
  ['approve approve stop', 'proposed'],
  ['approve fail approve pass stop', 'ci_failed'],
  ['approve fail decline', 'declined'],
  ['decline approve', undefined],
  ['approve pass decline', undefined],
  ['approve pass land roll_back approve', undefined],
])('%s ends at %s', (steps, status) => expect(walk(steps.split(' '))).toBe(status));

test('nothing lands without an approval and a pass just before', () => {
  const step = fc.constantFrom('approve', 'decline', 'pass', 'fail', 'land', 'roll_back', 'overtaken', 'stop');
  const property = fc.property(fc.array(step, { minLength: 20, maxLength: 60 }), (steps) => {
    const taken = [];
    for (const each of steps) if (walk([...taken, each])) taken.push(each);
    const landing = taken.indexOf('land');
    if (landing >= 0) expect(taken.slice(0, landing).join(' ')).toMatch(/(approve|overtaken) pass$/);
    expect(taken.lastIndexOf('land')).toBe(landing);
  });
  fc.assert(property, { seed: 5 });
});
