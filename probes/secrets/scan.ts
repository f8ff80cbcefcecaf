import type { SecretMatch } from '../../src/engine/secrets.ts';
import { positionsIn } from '../shared/answers.ts';
import { bitsPerCharacter, isAlphabet, isBlanked, isWordy, placeOf, type Span } from './looks.ts';
import { findAssignedSecrets, findUrlPasswords } from './passwords.ts';
import { findPrivateKeys, findTokens } from './tokens.ts';

const MIN_BITS = 4.5;

/** Random-looking text that is meant to be seen. Only this rule passes over it; a token inside is still found. */
const PUBLIC_TEXT = new RegExp(
  [
    /\b(?:sha(?:1|224|256|384|512)|md5|h1|hash)[-=:][\w+/-]{20,128}={0,2}/,
    /;base64,[\w+/=%-]+/,
    /\bhttps?:\/\/[^\s?'"`<>]+/,
    /-----BEGIN (?:CERTIFICATE|[A-Z ]{0,10}PUBLIC KEY|PGP SIGNATURE)[A-Z ]{0,10}-----[A-Za-z\d\s+/=\\]+/,
    /\b(?:ssh-(?:rsa|ed25519)|ecdsa-sha2-nistp\d+) AAAA[\w+/=]+/,
    /\$2[abxy]\$\d\d\$[\w./]{53}/,
    /\bpk_(?:live|test)_\w+/,
    /"mappings": ?"[\w+/,;]+/,
    // What pnpm's lockfile adds to a version for its peers.
    /\d\.\d+_[a-z2-7]{26}\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** A longer run is taken in pieces, so that every reply stays small. */
const RUN = /(?<!\\)[\w+/-]{21,4096}={0,2}/g;

function findRandomRuns(text: string): Span[] {
  const rest = text.replace(PUBLIC_TEXT, (known) => ' '.repeat(known.length));
  return [...rest.matchAll(RUN)]
    .filter(([run]) => bitsPerCharacter(run) >= MIN_BITS && !isAlphabet(run) && !isBlanked(run) && !isName(run))
    .map((match) => ({ kind: 'random-looking text', certain: false, ...placeOf(match) }));
}

/** An identifier or a path, perhaps with a number, a commit or a bundler's hash among its parts. */
function isName(run: string): boolean {
  const parts = run.split(/[/_+-]/);
  const words = parts.filter((part) => !/^[\da-f]+$/.test(part));
  return (
    isWordy(words.join('-')) ||
    (parts.length >= 4 && parts.filter((part) => /^[a-z]{3,}$/.test(part)).length >= 3 && run.length < 150)
  );
}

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
  const positionAt = positionsIn(text);
  return distinct(text, spans).map(({ start, ...secret }) => ({ ...secret, ...positionAt(start) }));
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
