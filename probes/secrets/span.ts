/** A secret, and where it starts in the text. */
export interface Span {
  kind: string;
  certain: boolean;
  value: string;
  start: number;
}

/** The place and text of the group `value`, or of the whole match. The pattern needs the flag `d` if it has the group. */
export function placeOf(match: RegExpExecArray): Pick<Span, 'value' | 'start'> {
  return { value: match.groups?.value ?? match[0], start: match.indices?.groups?.value?.[0] ?? match.index };
}
