import type { TaskTypeName } from '../config/repo-config.ts';
import { formatOf } from './formats/index.ts';
import { a11y } from './gates/a11y/index.ts';
import { apiCompat } from './gates/api-compat/index.ts';
import { behaviour } from './gates/behaviour/index.ts';
import { benchmark } from './gates/benchmark/index.ts';
import { candidateTests, sendsTests } from './gates/candidate-tests/index.ts';
import { contract } from './gates/contract.ts';
import { dangerous } from './gates/dangerous/index.ts';
import { docs } from './gates/docs/index.ts';
import type { Gate, GateInput } from './gates/gate.ts';
import { i18nCheck } from './gates/i18n-check/index.ts';
import { projectChecks } from './gates/project-checks.ts';
import { secrets } from './gates/secrets.ts';
import { size } from './gates/size.ts';
import { syntax } from './gates/syntax/index.ts';
import { unitTests } from './gates/unit-tests/index.ts';
import type { Effect } from './report.ts';

/** A gate, and what its faults do to the verdict. */
export interface Step {
  gate: Gate;
  mode: Effect;
  /** Rules of the gate that have another mode. */
  except?: Record<string, Effect>;
  /** Where the gate is not for every change. */
  when?(input: Pick<GateInput, 'change' | 'base' | 'testCommand'>): boolean | Promise<boolean>;
}

const reject = (gate: Gate, except?: Step['except']): Step => ({ gate, mode: 'reject', except });
const flag = (gate: Gate): Step => ({ gate, mode: 'flag' });
const list = (gate: Gate, except?: Step['except']): Step => ({ gate, mode: 'list', except });

const EVERY_FILE = [reject(size), reject(syntax), reject(secrets)];
const DANGEROUS = reject(dangerous, { protected_source: 'list' });
const STATIC = [...EVERY_FILE, DANGEROUS];

const hasCode: NonNullable<Step['when']> = ({ change }) => change.files.some(({ path }) => !formatOf(path));

/** Pages and catalogues need no tests, but must not break those that there are. */
const TESTS_THERE_ARE: Step = {
  ...reject(unitTests),
  when: async (input) => hasCode(input) || !!(input.testCommand ?? (await input.base.commands()).test),
};

const ANY_TESTS_SENT: Step = { ...reject(candidateTests('pass'), { holds_no_tests: 'list' }), when: sendsTests };

const NO_DIFFERENCE = reject(behaviour);
const SAME_BEHAVIOUR = [...STATIC, reject(apiCompat), reject(unitTests), NO_DIFFERENCE, ANY_TESTS_SENT];

const FIX = [
  ...STATIC,
  reject(apiCompat),
  reject(unitTests),
  list(behaviour, { unreached: 'flag', not_called: 'flag' }),
  reject(candidateTests('show_fix')),
  reject(projectChecks),
];

export const TASK_TYPES: Record<TaskTypeName, Step[]> = {
  refactor: [...SAME_BEHAVIOUR, reject(projectChecks)],
  perf: [...SAME_BEHAVIOUR, reject(benchmark), reject(projectChecks)],
  fix: FIX,
  security: FIX,
  tests: [...STATIC, reject(candidateTests('kill_mutants')), reject(projectChecks)],
  a11y: [
    ...EVERY_FILE,
    { ...DANGEROUS, when: hasCode },
    { ...reject(apiCompat), when: hasCode },
    TESTS_THERE_ARE,
    ANY_TESTS_SENT,
    reject(a11y),
    reject(projectChecks),
  ],
  docs: [...EVERY_FILE, reject(docs), reject(projectChecks)],
  i18n: [...EVERY_FILE, reject(i18nCheck), reject(projectChecks)],
  'ux-agents': [...EVERY_FILE, reject(contract), reject(projectChecks)],
  feature: [
    flag(size),
    reject(syntax),
    reject(secrets),
    flag(dangerous),
    flag(apiCompat),
    reject(unitTests, { test_missing: 'flag', test_skipped: 'flag', test_edited: 'flag' }),
    list(behaviour),
    { ...list(candidateTests('list')), when: sendsTests },
    reject(projectChecks),
  ],
};

/** What is run again on the base's tip before an approved change lands. A brief search for a difference is now made in full. */
export function verificationFor(taskType: TaskTypeName): Step[] {
  const search = TASK_TYPES[taskType].filter((step) => step === NO_DIFFERENCE);
  return [TESTS_THERE_ARE, ...search, reject(projectChecks)];
}
