import type { ChangeDetails } from '../../../admin/changes.ts';
import { plural, printable } from '../../../support/text.ts';
import { ROLE_NAMES } from '../../../task-lane/states.ts';
import type { TimelineEntry } from '../../../task-lane/timeline.ts';
import type { Item } from '../../../task-lane/verdict.ts';
import { Badge, Card, Written } from '../../pages/components.tsx';
import { Code, Commit, capitalised, inWords, Line, Mark, Status, utc } from '../parts/bits.tsx';

function VerdictItem({ message, file, line, detail, blocking }: Item) {
  return (
    <div class={`finding stack tight ${blocking ? 'warn' : 'neutral'}`}>
      <p>
        {file && <Code text={line ? `${file}:${line}` : file} />} <Written text={message} />
      </p>
      {detail && <pre>{printable(detail)}</pre>}
    </div>
  );
}

function Happened({ entry }: { entry: TimelineEntry }) {
  switch (entry.type) {
    case 'state':
      return (
        <p>
          <strong>{capitalised(inWords(entry.status))}</strong>{' '}
          {entry.blocked && <Written text={`(${entry.blocked.origin}) ${entry.blocked.reason}`} />}
          {entry.status === 'in_progress' && entry.corrections > 0 && <Badge>correction {entry.corrections}</Badge>}
        </p>
      );
    case 'tool':
      return (
        <p>
          <span class="muted">{ROLE_NAMES[entry.role]}</span> <Code text={`${entry.tool} ${entry.subject}`} />{' '}
          {entry.failed && <Status is="failed" />}{' '}
          <span class="muted">
            <Line text={entry.result} />
          </span>
        </p>
      );
    case 'gate':
      return (
        <p>
          <Mark is={entry.status} /> {inWords(entry.gate)}{' '}
          <span class="muted">
            <Line text={entry.summary} />
          </span>
        </p>
      );
    case 'verdict': {
      const { gate, verdict, commit, summary, items } = entry.verdict;
      return (
        <div class="stack tight">
          <p>
            <strong>{ROLE_NAMES[gate]}</strong> <Status is={verdict} /> at <Commit id={commit} />
          </p>
          <Written text={summary} />
          {items.map((item) => (
            <VerdictItem {...item} />
          ))}
        </div>
      );
    }
    case 'note':
      return <Written text={entry.text} />;
  }
}

const Time = ({ at }: { at: string }) => (
  <time class="muted" datetime={at} title={utc(at)}>
    {at.slice(11, 19)}
  </time>
);

/** A task's own record ends where it waits for a person. From there on, its promotion says what has become of it. */
export function Timeline({ task }: { task: Extract<ChangeDetails, { kind: 'task' }> }) {
  const { timeline: entries, activity, task_status, promotion } = task;
  const calls = entries.filter(({ type }) => type === 'tool').length;
  return (
    <Card id="timeline" title="Timeline" aside={activity ? <Status is={activity} /> : plural(calls, 'tool call')} flush>
      <ol class="timeline">
        {entries.map((entry) => (
          <li class={`is-${entry.type}`}>
            <Time at={entry.at} />
            <Happened entry={entry} />
          </li>
        ))}
        {task_status === 'awaiting_user' && promotion && promotion.status !== 'proposed' && (
          <li class="is-state">
            <Time at={promotion.updated_at} />
            <p>
              <strong>{capitalised(inWords(promotion.status))}</strong>{' '}
              {promotion.decided_by && <Line text={`decided by ${promotion.decided_by}`} />}
            </p>
          </li>
        )}
      </ol>
    </Card>
  );
}
