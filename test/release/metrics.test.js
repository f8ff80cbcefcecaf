import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SCENARIOS, simulate } from '../../bench/beta/windows.js';
import { parseRepoConfig } from '../../src/config/parse-repo-config.ts';
import { judgeBeta } from '../../src/release/metrics/verdict.ts';

const parse = (text) => parseRepoConfig(Buffer.from(text), 'sluice.yaml').release;

describe('the verdict', () => {
  const rules = parse('release: { beta: { metrics: { command: x } } }').beta.metrics;
  const timeAt = (minute) => new Date(minute * 60_000).toISOString();
  const USUAL = { error_rate: 0.002, p95_ms: 180, js_error_rate: 0.01, security_alert_rate: 0.001, conversion: 0.04 };

  /** The first breach, or the last verdict, in a window of 200 minutes. `betaAt` and `productionAt` alter the usual figures. */
  function verdictOf(betaAt, productionAt = () => {}) {
    const samples = [];
    for (let minute = 11; ; minute++) {
      const usual = { requests: (minute - 10) * 1000, ...USUAL };
      const [beta, production] = [betaAt, productionAt].map((at) => ({ ...usual, ...at(minute - 10) }));
      samples.push({ at: timeAt(minute), beta, production, problem: null });
      const { status } = judgeBeta(samples, { start: timeAt(0), end: timeAt(200) }, rules);
      if (status !== 'pending') return status;
    }
  }

  test.each([
    [{}, 'healthy'],
    [{ error_rate: 0.003 }, 'healthy'],
    [{ error_rate: 0.0032 }, 'undecided'],
    [{ error_rate: 0.005 }, 'breach'],
    [{ error_rate: 1, p95_ms: null }, 'breach'],
    [{ p95_ms: 198 }, 'healthy'],
    [{ p95_ms: 201 }, 'undecided'],
    [{ p95_ms: 210 }, 'breach'],
    [{ js_error_rate: 0.02 }, 'healthy'],
    [{ js_error_rate: 0.03 }, 'breach'],
    [{ security_alert_rate: 0.005 }, 'breach'],
    [{ conversion: 0.08 }, 'healthy'],
    [{ conversion: 0.0375 }, 'undecided'],
    [{ conversion: 0 }, 'breach'],
    [{ requests: 999, error_rate: 1 }, 'undecided'],
    [{ conversion: null }, 'undecided'],
  ])('on %o is %s', (figures, status) => expect(verdictOf(() => figures)).toBe(status));

  test('lets one burst pass, and a failure that both channels share', () => {
    expect(verdictOf((minute) => ({ error_rate: 0.002 + 150 / (minute * 1000) }))).toBe('healthy');
    const outage = () => ({ error_rate: 0.3 });
    expect(verdictOf(outage, outage)).toBe('healthy');
  });

  describe('from totals that began before the warm-up ended', () => {
    const after = (requests, before, since) => (minute) => ({
      requests: requests + minute * 1000,
      error_rate: (requests * before + minute * 1000 * since) / (requests + minute * 1000),
    });

    test('leaves out earlier errors, and lets no long healthy past hide new ones', () => {
      expect(verdictOf(after(50_000, 0.1, 0.002))).toBe('healthy');
      expect(verdictOf(after(5_000_000, 0.002, 0.01))).toBe('breach');
    });

    test('does not roll back for a slow start that fades slowly', () => {
      const slowStart = (later) => (minute) => ({
        requests: (100 + minute) * 1000,
        p95_ms: ((100 * 400 ** 4 + minute * later ** 4) / (100 + minute)) ** 0.25,
      });
      expect([verdictOf(slowStart(180)), verdictOf(slowStart(400))]).toEqual(['undecided', 'breach']);
    });
  });

  test('rolls back a gross slowdown that begins late', () => {
    expect(verdictOf((minute) => ({ p95_ms: minute > 170 ? 900 : 180 }))).toBe('breach');
  });

  test('does not take a count that has stopped for health', () => {
    const stopped = (minute) => ({ requests: Math.min(minute, 100) * 1000 });
    expect([verdictOf(stopped), verdictOf(stopped, stopped)]).toEqual(['undecided', 'undecided']);
  });

  test('is never healthy with a number missing, whatever the others are', () => {
    const figures = fc.record({
      requests: fc.nat(1e7),
      error_rate: fc.double({ min: 0, max: 1, noNaN: true }),
      p95_ms: fc.nat(5000),
    });
    const gap = fc.constantFrom({ error_rate: null }, { p95_ms: null }, { requests: 0 });
    const property = fc.property(
      figures,
      figures,
      gap,
      fc.constantFrom('beta', 'production'),
      (beta, production, missing, channel) => {
        const sample = { at: timeAt(200), beta, production, problem: null };
        Object.assign(sample[channel], missing);
        expect(judgeBeta([sample], { start: timeAt(0), end: timeAt(200) }, rules).status).not.toBe('healthy');
      },
    );
    fc.assert(property, { seed: 7 });
  });

  test('tells a breach from bursts in simulated windows', () => {
    const statuses = (name) =>
      [1, 2, 3].map(
        (seed) =>
          simulate(
            SCENARIOS.find((each) => each.name === name),
            seed,
          ).status,
      );
    expect(statuses('healthy, bursts and a slow start')).not.toContain('breach');
    expect(statuses('errors 0.2% to 1%, bursts and a slow start')).toEqual(['breach', 'breach', 'breach']);
  });
});
