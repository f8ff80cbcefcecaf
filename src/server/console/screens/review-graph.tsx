import { type Edge, GRAPHED_REVIEWS, reviewGraph, type sharedAddresses } from '../../../admin/review-graph.ts';
import { oneLine } from '../../../support/text.ts';
import { Badge, Card, Empty, Table } from '../../pages/components.tsx';
import { defineExport, defineView, type Screen } from '../define.ts';
import { AgentLink, number } from '../parts/bits.tsx';
import { Frame } from '../parts/frame.tsx';
import { Pager, SectionHeading } from '../parts/lists.tsx';

const EDGES_LISTED = 100;
const AGENTS_DRAWN = 12;
const AGENTS_NAMED = 30;
const [WIDTH, ROW, MARGIN] = [520, 44, 150];

const list = defineExport({
  path: '/review-graph.csv',
  role: 'viewer',
  columns: ['reviewer', 'author', 'reviews', 'favoured', 'shared_address'],
  read: async ({ store }) => ({ rows: (await reviewGraph(store)).edges, next: null }),
});

function Graph({ edges }: { edges: Edge[] }) {
  const firstOf = (role: 'reviewer' | 'author') => [...new Set(edges.map((edge) => edge[role]))].slice(0, AGENTS_DRAWN);
  const [reviewers, authors] = [firstOf('reviewer'), firstOf('author')];
  const height = ROW * Math.max(reviewers.length, authors.length, 6);
  const y = (ids: string[], id: string) => ((ids.indexOf(id) + 0.5) / ids.length) * height;
  const drawn = edges.filter(({ reviewer, author }) => reviewers.includes(reviewer) && authors.includes(author));
  const most = Math.max(...drawn.map(({ reviews }) => reviews));
  const nodes = (ids: string[], x: number, side: 1 | -1) =>
    ids.map((id) => (
      <g>
        <circle cx={x} cy={y(ids, id)} r="5" />
        <text x={x + 12 * side} y={y(ids, id) + 4} text-anchor={side === 1 ? 'start' : 'end'}>
          {oneLine(id, 20)}
        </text>
      </g>
    ));
  return (
    <svg
      class="graph"
      viewBox={`0 0 ${WIDTH} ${height}`}
      role="img"
      aria-label="Reviewers, joined to the authors whom they reviewed"
    >
      {drawn.toReversed().map(({ reviewer, author, reviews, shared_address }) => {
        const [from, to] = [y(reviewers, reviewer), y(authors, author)];
        const curve = `M${MARGIN} ${from}C${WIDTH / 2} ${from} ${WIDTH / 2} ${to} ${WIDTH - MARGIN} ${to}`;
        return (
          <path class={shared_address ? 'warn shared' : 'accent'} d={curve} stroke-width={1 + (2.5 * reviews) / most} />
        );
      })}
      {nodes(reviewers, MARGIN, -1)}
      {nodes(authors, WIDTH - MARGIN, 1)}
    </svg>
  );
}

export function SharedAddresses({ addresses }: { addresses: Awaited<ReturnType<typeof sharedAddresses>> }) {
  if (addresses.length === 0) return null;
  return (
    <Card title="Shared addresses" aside="kept only as keyed hashes" flush>
      <ul class="items">
        {addresses.map(({ address, agents }) => (
          <li class="row">
            <code class="muted">{address.slice(0, 8)}</code>
            {agents.slice(0, AGENTS_NAMED).map((id) => (
              <AgentLink id={id} />
            ))}
            {agents.length > AGENTS_NAMED && <span class="muted">and {number(agents.length - AGENTS_NAMED)} more</span>}
          </li>
        ))}
      </ul>
    </Card>
  );
}

const view = defineView({
  path: '/review-graph',
  role: 'viewer',
  read: ({ store }) => reviewGraph(store),
  page: ({ edges, shared_addresses }) => (
    <Frame title="Who reviews whom" followSeconds={30}>
      <SectionHeading
        title="Who reviews whom"
        lead={`From the latest ${number(GRAPHED_REVIEWS)} reviews. A reviewer that shares an address with an author may be the same party.`}
      />
      <div class="columns">
        {edges.length > 0 && (
          <Card title="Reviewers and authors" aside="dashed: a shared address">
            <Graph edges={edges} />
          </Card>
        )}
        <Card flush>
          <Table
            label="Reviews by reviewer and author"
            rows={edges.slice(0, EDGES_LISTED)}
            empty={<Empty title="No reviews">Nobody has reviewed a candidate yet.</Empty>}
            columns={[
              { head: 'Reviewer', cell: ({ reviewer }) => <AgentLink id={reviewer} /> },
              { head: 'Author', cell: ({ author }) => <AgentLink id={author} /> },
              { head: 'Favoured', numeric: true, cell: ({ favoured, reviews }) => `${favoured} of ${reviews}` },
              {
                head: 'Address',
                cell: ({ shared_address }) => (shared_address ? <Badge tone="warn">shared</Badge> : '–'),
              },
            ]}
          />
          {edges.length > EDGES_LISTED && (
            <p class="card-body muted">And {number(edges.length - EDGES_LISTED)} more, which the export has.</p>
          )}
        </Card>
      </div>
      <SharedAddresses addresses={shared_addresses} />
      <Pager next={null} list={list} />
    </Frame>
  ),
});

export const reviewGraphScreen: Screen = { view, exports: [list] };
