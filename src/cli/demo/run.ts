import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { LINKS } from '../../open-lane/links.ts';
import { oneLine, plural } from '../../support/text.ts';
import type { DemoOptions } from '../commands/demo.ts';
import { paragraph } from '../layout.ts';
import { type Look, lookOf, printJson } from '../output.ts';
import { promoteAndRollBack, rollBackByItself } from './release.ts';
import { withVisitors } from './shop.ts';
import { type Stage, withStage } from './stage.ts';
import { type Narrator, type Sent, sendCandidates } from './tour.ts';
import { playTournament } from './tournament.ts';

const USUAL_PORT = 8080;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function commandsToTry(stage: Stage, winner: Sent): string[] {
  const aboutOne = [['show'], ['approve'], ['approve', '--production'], ['rollback']].map((words) => [
    ...words,
    winner.candidate_id,
  ]);
  return [...[['queue'], ...aboutOne].map((args) => stage.commandLine(...args)), `curl ${stage.url}${LINKS.files}`];
}

function tallyLines(candidates: Sent[], look: Look): string[] {
  const passed = candidates.filter(({ outcome }) => outcome === 'passed').length;
  return ['', look.bold(`${passed} of ${plural(candidates.length, 'candidate')} survived the gates.`), ''];
}

async function play(stage: Stage, options: DemoOptions): Promise<void> {
  const say: Narrator = (lines) => {
    if (!options.json) process.stdout.write(`${lines(lookOf(process.stdout)).join('\n')}\n`);
  };
  const opening = `A copy of a bookshop's library is in ${stage.folder}, and Sluice serves it at ${stage.url}.`;
  say((look) => [look.bold('Sluice demo'), ...paragraph(opening, look)]);

  const candidates = await sendCandidates(stage, say);
  say((look) => tallyLines(candidates, look));
  const ok = candidates.every(({ outcome, expected }) => outcome === expected);
  process.exitCode = ok ? 0 : 1;
  const { winner, summary: tournament } = await playTournament(stage, candidates, say);
  const breach = await rollBackByItself(stage, candidates, say);

  if (options.once) {
    const release = [...breach, ...(await promoteAndRollBack(stage, winner, say))];
    if (options.json) printJson({ ok, candidates, tournament, release });
    return;
  }
  const commands = commandsToTry(stage, winner);
  if (options.json)
    printJson({ ok, url: stage.url, console: stage.consoleLink, repo: stage.folder, candidates, tournament, commands });
  say((look) => [
    'Try these in another terminal:',
    ...commands.map((command) => `  ${look.cyan(oneLine(command))}`),
    '',
    look.dim('Ctrl-C stops the server and removes the copy.'),
    '',
    look.bold('Decide on the winner in the console. This link signs you in, once:'),
    `  ${look.cyan(stage.consoleLink)}`,
  ]);
}

/** A change that the user sends to beta needs visitors, or it could not be found healthy. */
async function stayUp(stage: Stage, stopped: Promise<unknown>): Promise<void> {
  let isStopped = false;
  stopped.then(() => {
    isStopped = true;
  });
  while (!isStopped) await ((await stage.isTryingBeta()) ? withVisitors(stage.shop, () => sleep(500)) : sleep(200));
}

export async function runDemo(options: DemoOptions): Promise<void> {
  // Not `once`: npm repeats the terminal's Ctrl-C, and the second must not cut the cleaning short.
  const stopped = new Promise<number>((resolve) => {
    for (const signal of SIGNALS) process.on(signal, () => resolve(128 + constants.signals[signal]));
  });
  const cutShortWith = await withStage(options.port ?? (options.once ? 0 : USUAL_PORT), async (stage) => {
    const exitCode = await Promise.race([play(stage, options), stopped]);
    if (exitCode === undefined && !options.once) await stayUp(stage, stopped);
    return exitCode;
  });
  // A run that is under way ends with the process.
  if (cutShortWith) process.exit(cutShortWith);
}
