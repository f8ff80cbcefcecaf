import type { SecretMatch } from '../../src/engine/secrets.ts';
import { findAssignedSecrets } from './assignments.ts';
import { findUrlPasswords } from './connection-strings.ts';
import { findPrivateKeys } from './private-keys.ts';
import { findRandomRuns } from './random-runs.ts';
import type { Span } from './span.ts';
import { findTokens } from './tokens.ts';

/** Each distinct secret once, at its first place. The file's name plays no part, so no name can exempt it. */
export async function scan(source: string): Promise<SecretMatch[]> {
  const text = narrowed(source);
  const spans = [
    ...findPrivateKeys(text),
    ...(await findTokens(text)),
    ...findUrlPasswords(text),
    ...findAssignedSecrets(text),
    ...findRandomRuns(text),
  ];
  return located(text, distinct(text, spans));
}

/** UTF-16 that was read as UTF-8 has a NUL after each ASCII character. */
function narrowed(text: string): string {
  return text.includes('\0') ? text.replace(/(?:[\t-~]\0){4,1000}/g, (wide) => wide.replaceAll('\0', '')) : text;
}

/** Where spans overlap, a certain one wins, and then the one of the more specific rule, which is listed first. */
function distinct(text: string, spans: Span[]): Span[] {
  const taken = new Uint8Array(text.length);
  const byValue = new Map<string, Span>();
  for (const span of spans.toSorted((a, b) => Number(b.certain) - Number(a.certain))) {
    const place = taken.subarray(span.start, span.start + span.value.length);
    if (place.includes(1)) continue;
    place.fill(1);
    if (!byValue.has(span.value)) byValue.set(span.value, span);
  }
  return [...byValue.values()].sort((a, b) => a.start - b.start);
}

function located(text: string, spans: Span[]): SecretMatch[] {
  let line = 1;
  let lineStart = 0;
  let lineEnd = text.indexOf('\n');
  return spans.map(({ start, ...secret }) => {
    for (; lineEnd !== -1 && lineEnd < start; lineEnd = text.indexOf('\n', lineStart)) {
      line += 1;
      lineStart = lineEnd + 1;
    }
    return { ...secret, line, column: start - lineStart + 1 };
  });
}
