import type { Child } from 'hono/jsx';
import { Heading } from '../../pages/components.tsx';
import { CONSOLE, type Export } from '../define.ts';
import { useVisit } from '../visit.ts';
import { Siblings } from './frame.tsx';

function linkTo(path: string, query: Record<string, string | undefined>): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
  return CONSOLE + path + (search.size > 0 ? `?${search}` : '');
}

/** The heading of a page whose section has others. */
export function SectionHeading({ title, lead }: { title: string; lead: Child }) {
  return (
    <Heading title={title} lead={lead}>
      <Siblings />
    </Heading>
  );
}

interface PagerProps {
  next: string | number | null;
  /** The parameter of the query that takes `next`. */
  cursor?: string;
  list?: Export;
}

/** Below a list: the way through its pages, and the link that exports all of them. */
export function Pager({ next, cursor = 'after', list }: PagerProps) {
  const { path, query } = useVisit();
  if (!next && !query[cursor] && !list) return null;
  const unpaged = { ...query, [cursor]: undefined };
  return (
    <div class="row pager">
      {query[cursor] && (
        <a class="button" href={linkTo(path, unpaged)}>
          First page
        </a>
      )}
      {next && (
        <a class="button" rel="next" href={linkTo(path, { ...query, [cursor]: String(next) })}>
          Next page
        </a>
      )}
      {list && (
        <a class="export small" href={linkTo(list.path, unpaged)}>
          Export as CSV
        </a>
      )}
    </div>
  );
}

const isFiltered = (query: Record<string, string | undefined>) => Object.values(query).some(Boolean);

/** Why a list with filters is empty. */
export function WhyEmpty({ otherwise }: { otherwise: string }) {
  return <>{isFiltered(useVisit().query) ? 'None fits the filter.' : otherwise}</>;
}

/** The fields that narrow a list. A list that is empty without them does not show them. */
export function Filters({ found, children }: { found: readonly unknown[]; children: Child }) {
  const { path, query } = useVisit();
  if (found.length === 0 && !isFiltered(query)) return null;
  return (
    <form class="filters" method="get" action={CONSOLE + path}>
      {children}
      <button type="submit">Filter</button>
    </form>
  );
}
