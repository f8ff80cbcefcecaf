import type { ChangeDetails } from '../../../admin/changes.ts';
import { differencesIn } from '../../../engine/report.ts';
import { plural } from '../../../support/text.ts';
import { Card, Empty, Notice, Terms, Written } from '../../pages/components.tsx';
import { type Action, defineView, type Screen, text } from '../define.ts';
import { Decision, type Destination } from '../evidence/decision.tsx';
import { type Decisions, decisionsAt, openChange } from '../evidence/decisions.ts';
import { Diff } from '../evidence/diff.tsx';
import { Differences, FilesDone, Gates } from '../evidence/gates.tsx';
import { pointsOf } from '../evidence/points.ts';
import { PromotionCard } from '../evidence/promotion.tsx';
import { Reviews } from '../evidence/reviews.tsx';
import { ScoreCard } from '../evidence/score.tsx';
import { resume, Story, stop } from '../evidence/task.tsx';
import { Timeline } from '../evidence/timeline.tsx';
import { AgentLink, Code, Line, number, Status, shownStatus, toneOf, When } from '../parts/bits.tsx';
import { DecisionsCard, isAnyOpen } from '../parts/decisions.tsx';
import { Button } from '../parts/forms.tsx';
import { AT_REST_SECONDS, Frame } from '../parts/frame.tsx';
import { useVisit } from '../visit.ts';

const isAtWork = (change: ChangeDetails) =>
  change.kind === 'task' && (change.activity === 'running' || change.activity === 'queued');

function followSeconds(change: ChangeDetails): number {
  const status = shownStatus(change);
  if (isAnyOpen(change.decisions) || ['verifying', 'deploying', 'rolling_back'].includes(status)) return 1;
  if (isAtWork(change) || ['quarantined', 'validating'].includes(status)) return 2;
  return AT_REST_SECONDS;
}

function Byline({ change }: { change: ChangeDetails }) {
  const model = change.model && <Line text={` (${change.model})`} max={80} />;
  if (change.kind === 'candidate') {
    return (
      <span>
        <AgentLink id={change.agent_id} /> {change.agent_banned && <Status is="banned" />} {model} sent it{' '}
        <When at={change.submitted_at} />
      </span>
    );
  }
  return (
    <span>
      <Line text={change.created_by} /> added it <When at={change.created_at} />
    </span>
  );
}

function Facts({ change }: { change: ChangeDetails }) {
  const own: Parameters<typeof Terms>[0]['terms'] =
    change.kind === 'candidate'
      ? [
          ['Candidate', <Code text={change.id} />],
          ['Challenge', <Code text={change.challenge_id} />],
        ]
      : [
          ['Branch', <Code text={change.branch} />],
          ['Copied from', change.source_branch && <Code text={change.source_branch} />],
          ['Model', change.model && <Line text={change.model} />],
          ['Cost', `${number(change.tokens)} tokens, ${plural(change.corrections, 'correction')}`],
        ];
  return (
    <Terms as="facts" terms={[...own, ['Content', change.diff && <code>{change.content_id.slice(0, 12)}</code>]]} />
  );
}

/** Why it stands where it does, unless the notice above has just said so. */
function Reason({ change }: { change: ChangeDetails }) {
  const blocked = change.kind === 'task' && change.blocked;
  const isDoubted = change.report && change.report.verdict !== 'passed' && change.kind === 'candidate';
  const reason =
    change.reason ?? (blocked ? blocked.reason : isDoubted && !change.promotion?.decided_by && change.report?.summary);
  const { notice } = useVisit();
  if (!reason || reason === notice?.text) return null;
  const status = shownStatus(change);
  const tone = ['out', 'declined'].includes(status) ? 'neutral' : toneOf(status) === 'bad' ? 'bad' : 'warn';
  return (
    <Notice tone={tone}>
      <Written text={reason} />
    </Notice>
  );
}

/** Why a candidate has no diff to show. */
function Absence({ change }: { change: Extract<ChangeDetails, { kind: 'candidate' }> }) {
  if (change.report && !change.purged_at) return null;
  return (
    <Card flush>
      {change.purged_at ? (
        <Empty title="Purged">
          Its contents and the gates' evidence were purged <When at={change.purged_at} />.
        </Empty>
      ) : change.candidate_status === 'out' ? (
        <Empty title="Never judged">The gates did not scan it for secrets, so it is not shown.</Empty>
      ) : (
        <Empty title="Nothing to show yet">The change appears once the gates have scanned it for secrets.</Empty>
      )}
    </Card>
  );
}

function ChangePage({
  change,
  id,
  decisions,
}: {
  change: ChangeDetails & Destination;
  id: string;
  decisions: Decisions;
}) {
  const { title, diff, report, verification } = change;
  const isResumable =
    change.kind === 'task' && (change.activity === 'interrupted' || (!change.activity && change.blocked));
  const timeline = change.kind === 'task' && <Timeline task={change} />;
  const isPurged = change.kind === 'candidate' && change.purged_at !== null;
  const isFinished = change.kind === 'task' && change.task_status === 'awaiting_user';
  return (
    <Frame title={title} followSeconds={followSeconds(change)}>
      <div class="stack tight">
        <h1>
          <Line text={title} />
        </h1>
        <p class="row muted">
          <Status is={shownStatus(change)} />
          <Byline change={change} />
        </p>
      </div>
      <Reason change={change} />
      <div class="evidence">
        <div class="margin">
          <Decision change={change} id={id} decisions={decisions} points={pointsOf(change)}>
            {isResumable && <Button action={resume} values={{ id }} label="Resume" look="primary" />}
            {isAtWork(change) && <Button action={stop} values={{ id }} label="Stop" />}
          </Decision>
          <div class="stack side">
            {report && change.kind === 'candidate' && <ScoreCard score={report.score} />}
            <Facts change={change} />
          </div>
        </div>
        <div class="stack body">
          <DecisionsCard decisions={change.decisions} />
          <PromotionCard promotion={change.promotion} />
          {report && !isPurged && <Differences report={report} />}
          {change.kind === 'task' && <Story task={change} />}
          {change.kind === 'candidate' && change.explanation?.trim() && (
            <Card title={`${change.agent_id} explains`}>
              <Written text={change.explanation.trim()} />
            </Card>
          )}
          {change.kind === 'candidate' && <Absence change={change} />}
          {!isFinished && timeline}
          {diff && <Diff diff={diff} report={report} />}
          {report && !isPurged && <FilesDone report={report} />}
          {report && !isPurged && <Gates id="gates" title="Gates" report={report} told={differencesIn(report)} />}
          {change.kind === 'candidate' && <Reviews reviews={change.reviews} means={change.review_means} />}
          {verification && <Gates id="verification" title="Gates on approval" report={verification} />}
          {isFinished && timeline}
        </div>
      </div>
    </Frame>
  );
}

/** The one page on which a maintainer decides. A candidate, a task and the promotion of either all open it. */
export function changeScreen(path: string, more: Action[] = []): Screen {
  const decisions = decisionsAt(path);
  const view = defineView({
    path,
    role: 'viewer',
    fields: { id: text },
    async read(desk, { id }) {
      const [change, edition] = await Promise.all([openChange(desk, id), desk.catalogue.present()]);
      const base = change.base ?? edition?.branch.name ?? 'the base';
      return { ...change, base, has_beta: edition?.branch.config.release.beta !== undefined };
    },
    page: (change, { id }) => <ChangePage change={change} id={id} decisions={decisions} />,
  });
  return { view, actions: [...Object.values(decisions), ...more] };
}
