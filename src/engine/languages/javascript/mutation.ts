import { nodeProbe } from '../../../sandbox/probe.ts';
import { TREE_PATH } from '../../../sandbox/sandbox.ts';
import { BUSY_HITS, RUNAWAY_HITS } from '../mutant-limits.ts';
import type { MutationSupport } from '../mutation-support.ts';

/** Beyond this many tests of one file, a mutant is noted as reached by the whole file. */
const TESTS_NOTED = 20;

// Both texts are valid in every dialect, and hoisted, so that the file may use them as it loads.
export const mutation: MutationSupport = {
  probe: () => nodeProbe('javascript', ['oxc-parser']),
  rewrites: true,

  switchOn: ({ active, isBounded, notesPath }) => `
;function sluiceValue(value) { return value; }
function sluiceMutant(id) {
  var self = sluiceMutant, all = globalThis;
  var seen = self[id] || (self[id] = { hits: 0, places: {}, tests: {} });
  var note = function (what) {
    try { all.process.getBuiltinModule('fs').appendFileSync('${notesPath}', what + '\\n'); } catch (_) {}
  };
  seen.hits++;
  if (${active} >= 0) {
    if (id !== ${active}) return false;
    if (seen.hits === 1) note('reached ${active} ' + id + ' - ');
    if (${isBounded} && seen.hits === ${RUNAWAY_HITS}) note('runaway');
    if (${isBounded} && seen.hits >= ${RUNAWAY_HITS}) throw new Error('This mutant runs without end.');
    return true;
  }
  if (seen.hits === ${BUSY_HITS}) note('busy ' + id);
  var test = self.isLoaded ? all[Symbol.for('sluice.test')] : undefined;
  var asker = test || (all.__vitest_worker__ && all.__vitest_worker__.filepath);
  if (seen.hits > 1 && seen.asker === asker) return false;
  seen.asker = asker;
  var file = test && test[0];
  try {
    file = file || all.process.env.SLUICE_TEST_FILE || (all.__vitest_worker__ ? all.__vitest_worker__.filepath : all.expect.getState().testPath);
  } catch (_) {}
  seen.tests[file] = (seen.tests[file] || 0) + 1;
  var place = (test && seen.tests[file] <= ${TESTS_NOTED} ? test[1] : '-') + ' ' + (file || '');
  if (!seen.places[place]) note('reached ${active} ' + id + ' ' + place);
  seen.places[place] = true;
  return false;
}
sluiceMutant.isLoaded = true;
`,

  hideText: (testPaths) => `
// @ts-ignore
;(function (paths, prototype, shown) { prototype.toString = function () { var caller = String(new Error().stack).split('\\n').slice(2).filter(function (frame) { return /:\\d+:\\d+/.test(frame) && !/node:/.test(frame); })[0] || ''; return paths.some(function (path) { return caller.indexOf(path) >= 0; }) ? 'function () {}' : shown.call(this); }; })(${JSON.stringify(testPaths.map((path) => `${TREE_PATH}/${path}`))}, Function.prototype, Function.prototype.toString);
`,
};
