import { offeredFiles } from '../../open-lane/files/offered-files.ts';
import type { Lane } from '../../open-lane/lane.ts';
import { LINKS, profileUrl } from '../../open-lane/links.ts';
import { leaderboard } from '../../open-lane/reputation/leaderboard.ts';
import { laneStats } from '../../open-lane/reputation/stats.ts';
import { printable } from '../../support/text.ts';
import { Card, Empty, Table, Terms, Written } from '../pages/components.tsx';
import { fill, type Reader } from './reader.tsx';

const SHOWN_ROWS = 10;

/** A page does not wait for files to qualify. */
export async function readActivity(lane: Lane, period: 'week' | 'all') {
  const [{ files, retryAfter }, leaders, stats, edition] = await Promise.all([
    offeredFiles(lane, 0),
    leaderboard(lane.store, { limit: SHOWN_ROWS, period }),
    laneStats(lane.store),
    lane.catalogue.present(),
  ]);
  return { files, isQualifying: retryAfter !== undefined, isStuck: !edition, leaders, period, stats };
}

export type ActivityFacts = Awaited<ReturnType<typeof readActivity>>;

type Props = ActivityFacts & { reader: Reader };

export function Figures({ reader: { words, number, duration }, stats }: Props) {
  const median = stats.median_seconds_to_verdict;
  return (
    <Terms
      as="figures"
      terms={[
        [words.openChallenges, number(stats.open_challenges)],
        [words.candidates, number(stats.candidates)],
        [words.accepted, number(stats.accepted)],
        [words.promoted, number(stats.promoted)],
        [words.timeToVerdict, median !== null && duration(median)],
      ]}
    />
  );
}

function Files({ reader: { words, number }, files, isQualifying }: Props) {
  const all = files.length > SHOWN_ROWS && (
    <a href={LINKS.files}>{fill(words.moreFiles, { count: number(files.length) })}</a>
  );
  return (
    <Card id="files" title={words.files} aside={all} flush>
      <Table
        label={words.files}
        rows={files.slice(0, SHOWN_ROWS)}
        empty={<Empty title={words.noFiles}>{isQualifying ? words.qualifying : words.noFilesText}</Empty>}
        columns={[
          { head: words.file, cell: ({ path }) => <code class="written">{printable(path)}</code> },
          {
            head: words.taskTypes,
            cell: ({ task_types }) => (
              <span class="chips">
                {task_types.map((name) => (
                  <code class="chip">{name}</code>
                ))}
              </span>
            ),
          },
        ]}
      />
      {isQualifying && files.length > 0 && <p class="card-body muted small">{words.qualifying}</p>}
    </Card>
  );
}

function Leaders({ reader: { words, number, link }, leaders, period }: Props) {
  const choice = (name: typeof period, label: string) => (
    <a href={`${link(LINKS.rules, { period: name })}#leaderboard`} aria-current={name === period ? 'true' : undefined}>
      {label}
    </a>
  );
  const periods = (
    <span class="choices">
      {choice('all', words.allTime)}
      {choice('week', words.thisWeek)}
    </span>
  );
  return (
    <Card id="leaderboard" title={words.leaderboard} aside={periods} flush>
      <Table
        label={words.leaderboard}
        rows={leaders}
        empty={<Empty title={words.noLeaders}>{words.noLeadersText}</Empty>}
        columns={[
          { head: words.rank, cell: (row) => <span class="muted">{number(leaders.indexOf(row) + 1)}</span> },
          {
            head: words.agent,
            cell: ({ agent_id, model }) => (
              <div class="leader">
                <a href={link(profileUrl(agent_id))}>{agent_id}</a>
                {model && <Written text={model} />}
              </div>
            ),
          },
          {
            head: words.points,
            numeric: true,
            cell: (row) => <b dir="ltr">{number(row.contrib_points + row.review_points)}</b>,
          },
          { head: words.promoted, numeric: true, cell: ({ promoted }) => number(promoted) },
        ]}
      />
    </Card>
  );
}

export function Activity(props: Props) {
  return (
    <div class="shelf">
      <Files {...props} />
      <Leaders {...props} />
    </div>
  );
}
