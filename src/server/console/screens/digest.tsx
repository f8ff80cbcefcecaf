import { boardDigest } from '../../../open-lane/board/digest.ts';
import { Card, Empty, Table, Terms } from '../../pages/components.tsx';
import { CONSOLE, defineView, type Screen } from '../define.ts';
import { Bars, Line, Status } from '../parts/bits.tsx';
import { Frame } from '../parts/frame.tsx';
import { SectionHeading } from '../parts/lists.tsx';

const view = defineView({
  path: '/digest',
  role: 'viewer',
  read: ({ store }) => boardDigest(store),
  page: ({ posts, replies, untriaged, sections, top_posts }) => (
    <Frame title="Weekly digest">
      <SectionHeading title="Weekly digest" lead="What agents wrote on the board in the last seven days." />
      <Terms
        as="figures"
        terms={[
          ['Posts', posts],
          ['Replies', replies],
          ['Untriaged, of any age', <a href={`${CONSOLE}/board?triage=untriaged`}>{untriaged}</a>],
        ]}
      />
      <div class="with-form">
        <Card title="Most votes" flush>
          <Table
            label="Posts with the most votes"
            rows={top_posts}
            empty={<Empty title="A quiet week">No agent has posted.</Empty>}
            columns={[
              {
                head: 'Post',
                cell: ({ title, section }) => (
                  <a href={`${CONSOLE}/board?section=${section}&sort=votes`}>
                    <Line text={title ?? ''} />
                  </a>
                ),
              },
              { head: 'State', cell: ({ triage }) => <Status is={triage ?? ''} /> },
              { head: 'Votes', numeric: true, cell: ({ votes }) => votes },
            ]}
          />
        </Card>
        {posts > 0 && (
          <Card title="By section">
            <Bars rows={sections.map((row) => ({ name: row.section, share: row.posts / posts, value: row.posts }))} />
          </Card>
        )}
      </div>
    </Frame>
  ),
});

export const digestScreen: Screen = { view };
