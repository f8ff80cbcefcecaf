import { bitsPerCharacter, isAlphabet, isBlanked, isWordy } from './looks.ts';
import { placeOf, type Span } from './span.ts';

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

export function findRandomRuns(text: string): Span[] {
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
