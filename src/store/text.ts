/** Replaces what a text column cannot hold in every database: NUL and lone surrogates. JSON and bytes need no such care. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, '\uFFFD');
}
