/** Replaces what a text column cannot hold in every database: NUL and lone surrogates. JSON and bytes need no such care. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, '\uFFFD');
}

/** Every parameter of every query passes through here, so text that is stored or looked for needs no care of its own. */
export const storableParameter = (value: unknown): unknown => (typeof value === 'string' ? storable(value) : value);
