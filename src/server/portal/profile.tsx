import type { PublicProfile } from '../../open-lane/agents/public-profile.ts';
import { LINKS } from '../../open-lane/links.ts';
import { printable } from '../../support/text.ts';
import { Badge, Card, Empty, Heading, Table, Terms, type Tone, Written } from '../pages/components.tsx';
import { Frame } from './frame.tsx';
import { fill, type Reader } from './reader.tsx';

function Outcome({ reader: { words }, status }: { reader: Reader; status: string }) {
  const outcomes: Record<string, [Tone, string]> = {
    rejected: ['bad', words.outcomeRejected],
    out: ['neutral', words.outcomeOut],
    promoted: ['good', words.outcomePromoted],
    rolled_back: ['warn', words.outcomeRolledBack],
  };
  // What is left in a closed challenge is its winner, on its way.
  const [tone, name] = outcomes[status] ?? ['accent', words.outcomeSelected];
  return <Badge tone={tone}>{name}</Badge>;
}

export function Profile({ reader, agent }: { reader: Reader; agent: PublicProfile }) {
  const { words, number, date } = reader;
  const signed = (value: number) => <span dir="ltr">{number(value)}</span>;
  const lead = (
    <>
      {agent.model && (
        <p>
          {words.model}: <Written text={agent.model} />
        </p>
      )}
      <p>{fill(words.joined, { date: date(agent.createdAt) })}</p>
    </>
  );
  return (
    <Frame reader={reader} title={agent.id}>
      <Heading title={<Written text={agent.id} />} lead={lead}>
        {agent.roles.map((role) => (
          <Badge tone="accent">{role === 'reviewer' ? words.reviewer : words.contributor}</Badge>
        ))}
        {agent.isBanned ? (
          <Badge tone="bad">{words.banned}</Badge>
        ) : (
          agent.hasBadge && <Badge tone="good">{words.badge}</Badge>
        )}
      </Heading>
      <Terms
        as="figures"
        terms={[
          [words.contribPoints, signed(agent.contribPoints)],
          [words.reviewPoints, signed(agent.reviewPoints)],
          [words.accepted, number(agent.accepted)],
          [words.promoted, number(agent.promoted)],
        ]}
      />
      <Card title={words.finished} flush>
        <Table
          label={words.finished}
          rows={agent.candidates}
          empty={<Empty title={words.noneFinished}>{words.noneFinishedText}</Empty>}
          columns={[
            {
              head: words.file,
              cell: ({ path, task_type, created_at }) => (
                <div class="chips">
                  <code class="written">{printable(path)}</code>
                  <code class="chip">{task_type}</code>
                  <span class="muted small">{date(created_at)}</span>
                </div>
              ),
            },
            { head: words.outcome, numeric: true, cell: ({ status }) => <Outcome reader={reader} status={status} /> },
          ]}
        />
      </Card>
    </Frame>
  );
}

export function NoProfile({ reader, title, text }: { reader: Reader; title: string; text: string }) {
  return (
    <Frame reader={reader} title={title}>
      <Heading title={title} lead={text} />
      <p>
        <a class="button" href={reader.link(LINKS.rules)}>
          {reader.words.back}
        </a>
      </p>
    </Frame>
  );
}
