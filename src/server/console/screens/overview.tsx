import { diskUse } from '../../../admin/disk-use.ts';
import { queueDepth, readFunnel, topRejectReasons } from '../../../admin/funnel.ts';
import { LIMITS } from '../../../open-lane/limits.ts';
import { dataDirOf } from '../../../repo/repository.ts';
import { Card, Empty, Heading, Terms } from '../../pages/components.tsx';
import { CONSOLE, type Desk, defineView, type Screen } from '../define.ts';
import { Bars, Code, capitalised, inWords, number } from '../parts/bits.tsx';
import { Frame } from '../parts/frame.tsx';

async function read({ store, settings, release }: Desk) {
  const [disk, funnel, reject_reasons, queue_depth] = await Promise.all([
    diskUse({ store, settings }, dataDirOf(release.repo, settings)),
    readFunnel(store),
    topRejectReasons(store),
    queueDepth(store),
  ]);
  return { funnel, reject_reasons, queue_depth, disk };
}

function size(bytes: number | null): string {
  if (bytes === null) return 'too much to count quickly';
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${+(bytes / 1000 ** power).toPrecision(3)} ${['bytes', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

const candidatesWith = (name: string, value: string) => (
  <a href={`${CONSOLE}/candidates?${new URLSearchParams({ [name]: value })}`}>
    {name === 'status' ? capitalised(value) : value}
  </a>
);

/** Each bar is its share of `whole`, which is the sum unless it is given. */
function bars(counts: [string, number][], whole = counts.reduce((sum, [, count]) => sum + count, 0)) {
  return counts.map(([name, count]) => ({ name, share: count / (whole || 1), value: number(count) }));
}

function OverviewPage({ funnel, reject_reasons, queue_depth, disk }: Awaited<ReturnType<typeof read>>) {
  const stages = bars(Object.entries(funnel), Math.max(...Object.values(funnel))).map((row) => ({
    ...row,
    name: capitalised(inWords(row.name)),
    tone: row.name === 'rolled_back' ? ('warn' as const) : undefined,
  }));
  const reasons = bars(reject_reasons.map(({ reject_code, count }) => [reject_code, count]));
  const depths = bars(Object.entries(queue_depth));
  return (
    <Frame title="Overview" followSeconds={30}>
      <Heading title="Overview" lead="How work flows through the open lane, and what it takes up." />
      <div class="quarters">
        <Card title="Funnel" aside="from challenges handed out to changes promoted">
          <Bars rows={stages} />
        </Card>
        <Card title="Top reject reasons">
          {reasons.length === 0 && <Empty title="No rejections">The gates have rejected nothing.</Empty>}
          <Bars rows={reasons.map((row) => ({ ...row, name: candidatesWith('reject_code', row.name), tone: 'bad' }))} />
        </Card>
        <Card title="Queue depth" aside={`the gates' queue holds ${number(LIMITS.queuedCandidates)}`}>
          <Bars rows={depths.map((row) => ({ ...row, name: candidatesWith('status', row.name) }))} />
        </Card>
        <Card title="Disk use">
          <Terms
            as="figures"
            terms={[
              ['Of the quota', `${Math.floor((100 * disk.stored_bytes) / disk.quota_bytes)}%`],
              ['Database', size(disk.database_bytes)],
              ['Caches', size(disk.cache_bytes)],
              ['Free', size(disk.free_bytes)],
            ]}
          />
          <p class="muted small">
            Caches and free space are those of <Code text={disk.folder} />
          </p>
        </Card>
      </div>
    </Frame>
  );
}

export const overviewScreen: Screen = {
  view: defineView({ path: '/overview', role: 'viewer', read, page: (overview) => <OverviewPage {...overview} /> }),
};
