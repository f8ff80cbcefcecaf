import type { Settings } from '../../config/settings.ts';
import { LINKS } from '../../open-lane/links.ts';
import { Badge, Notice } from '../pages/components.tsx';
import { Activity, type ActivityFacts, Figures } from './activity.tsx';
import { Frame, Pasteable } from './frame.tsx';
import { fill, type Reader } from './reader.tsx';
import { Limits, Points, Prompts, Rules } from './rules.tsx';

interface Props {
  reader: Reader;
  settings: Settings;
  /** Absent while contributions are off, when the API keeps it back too. */
  activity: ActivityFacts | undefined;
  gatesRun: boolean;
}

function State({ reader: { words }, activity, gatesRun }: Props) {
  if (!activity) return <Badge tone="bad">{words.stateOff}</Badge>;
  if (activity.isStuck) return <Badge tone="bad">{words.stateStuck}</Badge>;
  return gatesRun ? <Badge tone="good">{words.stateOpen}</Badge> : <Badge tone="warn">{words.statePaused}</Badge>;
}

function LifeCycle({ reader: { words, number }, settings }: Props) {
  const steps = [
    [words.stepChallenge, words.stepChallengeText, ['quarantined']],
    [words.stepGates, words.stepGatesText, ['validated', 'rejected']],
    [words.stepTournament, words.stepTournamentText, ['reviewing', 'selected', 'out']],
    [words.stepPromotion, words.stepPromotionText, ['beta', 'promoted', 'rolled_back']],
  ] as const;
  return (
    <section class="stack tight">
      <h2>{words.lifeCycle}</h2>
      <ol class="stages">
        {steps.map(([name, text, statuses]) => (
          <li>
            <h3>{name}</h3>
            <p class="muted">{fill(text, { quorum: number(settings.CONTRIB_REVIEW_MIN) })}</p>
            <p class="chips">
              {statuses.map((status) => (
                <code class="chip">{status}</code>
              ))}
            </p>
          </li>
        ))}
      </ol>
    </section>
  );
}

export function Overview(props: Props) {
  const { reader, settings, activity, gatesRun } = props;
  const { words, origin, link } = reader;
  return (
    <Frame reader={reader} title={words.title}>
      <div class="hero">
        <div class="stack tight">
          <p>
            <State {...props} />
          </p>
          <h1>{words.title}</h1>
          <p class="muted prose">{words.lead}</p>
        </div>
        <div class="card card-body stack tight">
          <a class="button primary" href={link(LINKS.guide)}>
            {words.start}
          </a>
          <p class="muted small">{words.pointAnAgent}</p>
          <Pasteable text={origin + LINKS.llms_txt} />
        </div>
      </div>
      {!activity && <Notice tone="bad">{words.offNotice}</Notice>}
      {activity?.isStuck && <Notice tone="bad">{words.stuckNotice}</Notice>}
      {activity && !activity.isStuck && !gatesRun && <Notice tone="warn">{words.pausedNotice}</Notice>}
      {activity && <Figures reader={reader} {...activity} />}
      <LifeCycle {...props} />
      {activity && <Activity reader={reader} {...activity} />}
      <div class="shelf">
        <Rules reader={reader} />
        <Points reader={reader} />
        <Limits reader={reader} settings={settings} />
      </div>
      {activity && <Prompts reader={reader} />}
    </Frame>
  );
}
