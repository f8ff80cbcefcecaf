import { setTimeout as sleep } from 'node:timers/promises';
import { copySampleTo, sampleCandidates } from '../src/cli/demo/sample.ts';
import { inScratch, median } from './support/measure.js';
import { passes, readyAgent, withServer } from './support/service.js';

export const title = '100 submissions a minute for five minutes, to one server with the default limits';

const PER_MINUTE = 100;
const MINUTES = 5;
/** Beside them, one agent sends a candidate every second. The default lets it send three in ten minutes. */
const FLOOD = { everyMs: 1000, allowed: 3 };

/** Each agent has an address of its own, as behind a proxy. */
const SETTINGS = {
  CONTRIB_TRUSTED_PROXIES: '127.0.0.1',
  CONTRIB_REGISTRATION: 'open',
  CONTRIB_ALLOW_L1_PROMOTE: 'true',
};
const from = (number) => ({ 'x-forwarded-for': `10.0.${number >> 8}.${number & 255}` });

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

/** Calls `work` on a fixed beat, however long earlier calls take. */
const onBeat = (count, everyMs, work) =>
  Promise.all(Array.from({ length: count }, (_, index) => sleep(index * everyMs).then(() => work(index))));

async function measure({ url, peakMb }, kinds) {
  const total = PER_MINUTE * MINUTES;
  const good = kinds.filter(({ expect }) => expect === 'passed');
  for (const [index, kind] of good.entries())
    await passes(await readyAgent(url, `warm-${index}`, kind, from(total + 1)));
  const flooder = await readyAgent(url, total, good[0], from(total));

  const started = performance.now();
  const queue = { now: 0, most: 0 };
  async function contribute(number) {
    const kind = kinds[number % kinds.length];
    const agent = await readyAgent(url, number, kind, from(number));
    const sent = performance.now();
    const receipt = await agent.submit();
    const answered = performance.now();
    queue.most = Math.max(queue.most, ++queue.now);
    const { reject_code } = await agent.verdictOf(receipt);
    queue.now--;
    return {
      isRight: (reject_code ?? 'passed') === kind.expect,
      toReceipt: answered - sent,
      toVerdict: performance.now() - sent,
    };
  }
  const flood = () =>
    flooder.submit().then(
      () => 'accepted',
      ({ code }) => code,
    );
  const [results, floods] = await Promise.all([
    onBeat(total, 60_000 / PER_MINUTE, contribute),
    onBeat((MINUTES * 60_000) / FLOOD.everyMs, FLOOD.everyMs, flood),
  ]);

  const right = results.filter(({ isRight }) => isRight).length;
  const [accepted, refused] = ['accepted', 'rate_limited'].map((code) => floods.filter((each) => each === code).length);
  const spread = (times, show) => `median ${show(median(times))}, longest ${show(Math.max(...times))}`;
  return [
    { measure: 'right verdicts', value: `${right} of ${total}`, target: 'all', holds: right === total },
    {
      measure: 'to the receipt',
      value: spread(
        results.map(({ toReceipt }) => toReceipt),
        (ms) => `${Math.round(ms)} ms`,
      ),
    },
    {
      measure: 'to the verdict',
      value: spread(
        results.map(({ toVerdict }) => toVerdict),
        seconds,
      ),
    },
    {
      measure: 'the queue',
      value: `${queue.most} at most, and empty ${seconds(performance.now() - started - MINUTES * 60_000)} after the five minutes`,
    },
    {
      measure: 'the agent that floods',
      value: `${accepted} accepted, ${refused} refused`,
      target: `${FLOOD.allowed} accepted`,
      holds: accepted === FLOOD.allowed && accepted + refused === floods.length,
    },
    {
      measure: "the server's peak memory",
      value: `${Math.round(peakMb())} MB`,
      target: '300 MB',
      holds: peakMb() < 300,
    },
  ];
}

export const run = () =>
  inScratch(async (folder) => {
    await copySampleTo(folder);
    // All of the sample's candidates in turn, but for the endless loop, which measures only the time limit.
    const kinds = (await sampleCandidates()).filter(({ expect }) => expect !== 'timeout');
    return withServer(folder, { env: SETTINGS }, (server) => measure(server, kinds));
  });
