/** Text to put around a range. Nothing is ever removed, so the file means what it meant and its lines stay. */
export interface Wrap {
  start: number;
  end: number;
  open: string;
  close: string;
}

export const around = ({ start, end }: Pick<Wrap, 'start' | 'end'>, open: string, close: string): Wrap => ({
  start,
  end,
  open: ` ${open}`,
  close,
});

export function applied(text: string, wraps: Wrap[]): string {
  // At one place, what ends comes first, innermost first; then what begins, outermost first.
  const outerFirst = wraps.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const inserts = outerFirst.flatMap(({ start, end, open, close }, rank) => [
    { at: start, order: rank + 1, text: open },
    { at: end, order: -rank, text: close },
  ]);
  let [result, position] = ['', 0];
  for (const { at, text: inserted } of inserts.sort((a, b) => a.at - b.at || a.order - b.order)) {
    result += text.slice(position, at) + inserted;
    position = at;
  }
  return result + text.slice(position);
}
