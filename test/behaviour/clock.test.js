import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

const CLOCK = new URL('../../src/engine/languages/javascript/probes/run/clock.ts', import.meta.url);

// In a process of its own, since the clock replaces globals for good.
const SCRIPT = `
import { installClock } from '${CLOCK}';
globalThis.setTimeout = () => 7;
const clock = installClock();
function once(seed) {
  clock.reset(seed);
  const [began, fired] = [Date.now(), []];
  setTimeout(() => fired.push(['late', Date.now() - began]), 50).unref();
  setTimeout(() => fired.push(['early', Date.now() - began]), 10);
  clearTimeout(setTimeout(() => fired.push(['cleared']), 5));
  clearTimeout(123);
  clock.advance(20);
  const seen = { began, isDate: new Date().constructor === Date, performance: performance.now(), hrtime: process.hrtime() };
  const firings = [clock.fireNext(), clock.fireNext()];
  let ticks = 0;
  setInterval(() => ticks++, 1);
  clock.advance(86_400_000);
  return { ...seen, fired, firings, ticks, passed: Date.now() - began };
}
console.log(JSON.stringify([once(1), once(2), once(1)]));`;

test("the fake clock fires timers in order, bounds them and starts afresh, whatever a runner's own timers are", () => {
  const printed = execFileSync(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', SCRIPT]);
  const [first, other, again] = JSON.parse(printed);
  expect(first).toMatchObject({ isDate: true, performance: 1020, hrtime: [1, 20_000_000], firings: [true, false] });
  expect(first.fired).toEqual([
    ['early', 10],
    ['late', 50],
  ]);
  expect(first).toMatchObject({ ticks: 200, passed: 86_400_050 });
  expect(again).toEqual(first);
  expect(other.began).not.toBe(first.began);
});
