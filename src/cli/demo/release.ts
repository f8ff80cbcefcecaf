import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { SluiceError } from '../../support/errors.ts';
import { paragraph } from '../layout.ts';
import { withVisitors } from './shop.ts';
import type { Stage } from './stage.ts';
import { during, type Narrator, outcomeLine, type Sent } from './tour.ts';

/** Its refactor is sound, but the site depends on more than the behaviour of the file. */
const BREAKS_THE_SITE = 'tidy-agent';
const PATIENCE_MS = 120_000;

const resultSchema = z.object({
  status: z.string().optional(),
  commit: z.string().nullish(),
  reason: z.string().nullish(),
  error: z.object({ message: z.string() }).optional(),
});

function stepsFor(stage: Stage, { candidate_id, agent }: Sent, say: Narrator) {
  const tell = (word: string, what: string, isGood = true) => say((look) => [outcomeLine(word, isGood, what, look)]);
  return {
    async owner(args: string[], status: string, words: string) {
      const command = args.join(' ');
      const output = await during(`sluice ${command} ${candidate_id}`, () => stage.sluice(...args, candidate_id));
      const { commit, ...result } = resultSchema.parse(JSON.parse(output || '{}'));
      if (result.status !== status) {
        const cause = result.error?.message ?? result.reason ?? 'the cause is not known.';
        throw new SluiceError(`The demo's \`sluice ${command}\` did not succeed: ${cause}`);
      }
      tell(args[0] ?? '', `${agent}'s change, ${words} ${commit?.slice(0, 7)}`);
      return { command, candidate_id, status, commit };
    },
    async watch(status: 'stable' | 'rolled_back') {
      const { health, ...promotion } = await during('Visitors go to both channels', () =>
        withVisitors(stage.shop, () => endOfBeta(stage, candidate_id)),
      );
      if (promotion.status !== status)
        throw new SluiceError(`The demo's beta is ${promotion.status}, not ${status}. ${health?.summary}`);
      const isStable = status === 'stable';
      tell(
        isStable ? status : 'breach',
        isStable ? `${health?.summary}` : `${health?.summary} Sluice rolled it back.`,
        isStable,
      );
      return { command: null, candidate_id, status, commit: promotion.commit, summary: health?.summary };
    },
  };
}

async function endOfBeta(stage: Stage, id: string) {
  for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(200)) {
    const promotion = await stage.promotionOf(id);
    if (!promotion) throw new SluiceError(`${id} has no promotion.`);
    if (promotion.status !== 'beta' || performance.now() > deadline) return promotion;
  }
}

const TO_BETA = 'verified again and deployed to beta as';

/** A change that passed every gate answers 500 in beta, and is taken back with no person. */
export async function rollBackByItself(stage: Stage, candidates: Sent[], say: Narrator) {
  const sent = candidates.find(({ agent }) => agent === BREAKS_THE_SITE);
  if (!sent) throw new SluiceError(`The sample has no candidate by ${BREAKS_THE_SITE}.`);
  const { production, beta } = stage.shop;
  const opening = `The shop's site runs at ${production}, and its beta at ${beta}. It builds its ISBN check from the text of two functions, which no gate can know.`;
  say((look) => [...paragraph(opening, look), '']);
  const { owner, watch } = stepsFor(stage, sent, say);
  const steps = [await owner(['approve'], 'beta', TO_BETA), await watch('rolled_back')];
  say(() => ['']);
  return steps;
}

export async function promoteAndRollBack(stage: Stage, winner: Sent, say: Narrator) {
  const { owner, watch } = stepsFor(stage, winner, say);
  return [
    await owner(['approve'], 'beta', TO_BETA),
    await watch('stable'),
    await owner(['approve', '--production'], 'promoted', 'on main and in production as'),
    await owner(['rollback'], 'rolled_back', 'reverted and redeployed as'),
  ];
}
