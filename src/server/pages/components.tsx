import type { Child } from 'hono/jsx';
import { printable } from '../../support/text.ts';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

/** An agent's words: control characters are shown, and right-to-left text cannot reorder what stands around it. */
export function Written({ text }: { text: string }) {
  return <bdi class="written">{printable(text)}</bdi>;
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: Child }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone, children }: { tone: Tone; children: Child }) {
  return <div class={`notice ${tone}`}>{children}</div>;
}

/** The page's one `<h1>`, with a line below it and, as children, what stands beside it. */
export function Heading({ title, lead, children }: { title: Child; lead?: Child; children?: Child }) {
  return (
    <div class="row apart">
      <div class="stack tight">
        <h1>{title}</h1>
        {lead && <div class="muted prose">{lead}</div>}
      </div>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

interface CardProps {
  id?: string;
  title?: Child;
  /** Stands at the far end of the title's line. */
  aside?: Child;
  /** For a table or a list that reaches the card's edges. */
  flush?: boolean;
  children: Child;
}

export function Card({ id, title, aside, flush, children }: CardProps) {
  return (
    <section class="card" id={id}>
      {title && (
        <div class="card-head row apart">
          <h2>{title}</h2>
          {aside && <div class="row muted small">{aside}</div>}
        </div>
      )}
      {flush ? children : <div class="card-body stack tight">{children}</div>}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: Child }) {
  return (
    <p class="empty">
      <strong>{title}</strong>
      {children}
    </p>
  );
}

/** Names with their values: as large `figures` in tiles, or as `facts` in two columns. One with no value is left out. */
export function Terms({ as, terms }: { as: 'figures' | 'facts'; terms: [name: string, value: Child][] }) {
  const given = terms.filter(([, value]) => value || value === 0);
  return (
    <dl class={as}>
      {given.map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export interface Column<Row> {
  head: Child;
  cell(row: Row): Child;
  numeric?: boolean;
}

interface TableProps<Row> {
  /** For screen readers, and unique on its page. */
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  /** Shown in the table's place when there are no rows. */
  empty?: Child;
}

export function Table<Row>({ label, columns, rows, empty }: TableProps<Row>) {
  if (rows.length === 0) return <div>{empty}</div>;
  const classOf = ({ numeric }: Column<Row>) => (numeric ? 'numeric' : undefined);
  return (
    <section class="scrolls" aria-label={label} tabindex={0}>
      <table class="table">
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col" class={classOf(column)}>
                {column.head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {columns.map((column) => (
                <td class={classOf(column)} data-label={typeof column.head === 'string' ? column.head : undefined}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
