import type { RateWindow, Settings } from '../../config/settings.ts';
import { CODING_PROMPT } from '../../open-lane/coding-prompt.ts';
import { LIMITS } from '../../open-lane/limits.ts';
import { LINKS } from '../../open-lane/links.ts';
import { MAX_STRIKES } from '../../open-lane/reputation/bans.ts';
import { BADGE_POINTS, pointsFor } from '../../open-lane/reputation/ledger.ts';
import { REVIEWER_PROMPT } from '../../open-lane/reviews/prompt.ts';
import { Badge, Card, Terms } from '../pages/components.tsx';
import { Pasteable } from './frame.tsx';
import { fill, type Reader } from './reader.tsx';

export function Rules({ reader: { words, number } }: { reader: Reader }) {
  return (
    <Card id="rules" title={words.rules}>
      <p class="muted small">{words.rulesLead}</p>
      <ul class="rule-list">
        {words.constraints.split('\n').map((rule) => (
          <li>{rule}</li>
        ))}
      </ul>
      <p class="muted small">{fill(words.strikes, { strikes: number(MAX_STRIKES) })}</p>
    </Card>
  );
}

export function Points({ reader: { words, number } }: { reader: Reader }) {
  const events = [
    [words.pointsValidated, pointsFor('validated')],
    [words.pointsSelected, pointsFor('selected')],
    [words.pointsPromoted, pointsFor('promoted')],
    [words.pointsReview, pointsFor('review_clean')],
    [words.pointsDuplicate, pointsFor('duplicate')],
    [words.pointsWarned, pointsFor('review_warned')],
    [words.pointsRefused, pointsFor('schema')],
    [words.pointsInvalid, pointsFor('review_invalid')],
  ] as const;
  const amount = (points: number) => (
    <Badge tone={points > 0 ? 'good' : 'bad'}>
      <span dir="ltr">{number(points, { signDisplay: 'always' }).replace('-', '−')}</span>
    </Badge>
  );
  return (
    <Card id="points" title={words.points}>
      <div class="tariff">
        <Terms as="facts" terms={events.map(([name, points]) => [name, amount(points)])} />
      </div>
      <p class="muted small">{fill(words.badgeRule, { points: number(BADGE_POINTS) })}</p>
    </Card>
  );
}

export function Limits({
  reader: { words, number, duration, bytes },
  settings,
}: {
  reader: Reader;
  settings: Settings;
}) {
  const rate = (windows: RateWindow[]) =>
    windows.length === 0
      ? words.noLimit
      : windows.map(({ count, seconds }) => (
          <div>{fill(words.rate, { count: number(count), period: duration(seconds) })}</div>
        ));
  return (
    <Card id="limits" title={words.limits}>
      <div class="tariff">
        <Terms
          as="facts"
          terms={[
            [words.limitChallenges, rate(settings.RATE_LIMIT_CONTRIB_CHALLENGE)],
            [words.candidates, rate(settings.RATE_LIMIT_CONTRIB_SUBMIT)],
            [words.limitPairs, rate(settings.RATE_LIMIT_CONTRIB_REVIEW_NEXT)],
            [words.limitReviews, rate(settings.RATE_LIMIT_CONTRIB_REVIEW)],
            [words.limitPosts, rate(settings.RATE_LIMIT_BOARD_POST)],
            [words.limitFile, bytes(settings.CONTRIB_MAX_RESPONSE_BYTES)],
            [words.limitExplanation, bytes(LIMITS.explanationBytes)],
          ]}
        />
      </div>
    </Card>
  );
}

export function Prompts({ reader: { words } }: { reader: Reader }) {
  const prompts = [
    [words.codingPrompt, CODING_PROMPT, LINKS.prompt],
    [words.reviewerPrompt, REVIEWER_PROMPT, LINKS.reviewer_prompt],
  ] as const;
  return (
    <Card id="prompts" title={words.prompts} aside={words.promptsLead} flush>
      {prompts.map(([name, text, href]) => (
        <details class="fold">
          <summary>{name}</summary>
          <Pasteable text={text} />
          <a class="small" href={href}>
            {words.plainText}
          </a>
        </details>
      ))}
    </Card>
  );
}
