import type { Random } from '../../../support/random.ts';
import type { Pattern } from '../../calls/protocol.ts';
import { EDGE_CHARACTERS } from './edges.ts';

/** Makes texts that match a pattern, or nearly do. */
export type Sampler = (random: Random) => string;

const MAX_SOURCE = 20_000;
const MAX_DEPTH = 40;
const MAX_REPEATS = 300;
const MAX_SAMPLE = 1000;

/** How often a part of a sample breaks its rule: the texts just outside a pattern tell two versions of it apart. */
const SLIP = 0.03;

const TOKEN =
  /\\(?:[pP]\{[^}]*\}|[ux]\{[\da-f]+\}|u[\da-f]{4}|x[\da-f]{2}|k<[^>]*>|[\s\S])|\[\^?(?:\\[\s\S]|[^\]\\])*\]|\((?:\?(?:<?[=!]|P?<\w+>|[a-z-]*:|>))?|(?:[*+?]|\{\d+(?:,\d*)?\})[?+]?|[\s\S]/giu;
const CLASS_TOKEN = /\\(?:[pP]\{[^}]*\}|[ux]\{[\da-f]+\}|u[\da-f]{4}|x[\da-f]{2}|[\s\S])|[\s\S]/giu;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,(\d*))?\})/;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', f: '\f', v: '\v', 0: '\0' };
const ALPHABET = [...'abcxyzABCXYZ0123456789', ...EDGE_CHARACTERS];

const nothing: Sampler = () => '';
const from =
  (characters: readonly string[]): Sampler =>
  (random) =>
    random.pick(characters) ?? '';

/**
 * Reads the syntax that JavaScript, PCRE and Python share. The pattern is never run here, so it cannot hang the host,
 * and what is not understood is taken as text: a wrong sample costs one call.
 */
export function samplerOf({ source, flags }: Pattern): Sampler {
  const tokens = source.slice(0, MAX_SOURCE).match(TOKEN) ?? [];
  let position = 0;
  let captures: string[] = [];
  let groupCount = 0;
  let partsLeft = 0;

  function alternatives(depth: number): Sampler {
    const options: Sampler[][] = [[]];
    for (let token = tokens[position++]; token !== undefined && token !== ')'; token = tokens[position++]) {
      if (token === '|') options.push([]);
      else options.at(-1)?.push(quantified(atom(token, depth)));
    }
    return (random) => {
      let text = '';
      for (const part of random.pick(options) ?? [])
        if (partsLeft-- > 0 && text.length < MAX_SAMPLE) text += part(random);
      return text;
    };
  }

  function atom(token: string, depth: number): Sampler {
    if (token.startsWith('(')) return depth < MAX_DEPTH ? group(token, depth) : nothing;
    if (/^(\^|\$|\\[bBAZz])$/.test(token)) return nothing;
    if (/^\\([1-9]|k<.*)$/.test(token)) return () => captures[Number(token[1]) || 1] ?? '';
    const isSet = token === '.' || (token.startsWith('[') && token.length > 1) || /^\\[dswp]/i.test(token);
    const characters = isSet ? membersOf(token) : [literalOf(token)];
    const sampler = from(
      flags.includes('i')
        ? [...characters, ...characters, ...characters.map((each) => each.toUpperCase())]
        : characters,
    );
    return (random) => (random.chance(isSet ? SLIP : SLIP / 4) ? from(ALPHABET)(random) : sampler(random));
  }

  function group(opening: string, depth: number): Sampler {
    const number = /^\((\?P?<\w+>)?$/.test(opening) ? ++groupCount : 0;
    const inner = alternatives(depth + 1);
    const isLookaround = /[=!]$/.test(opening);
    return (random) => {
      captures[number] = isLookaround && random.chance(0.5) ? '' : inner(random);
      return captures[number];
    };
  }

  function quantified(part: Sampler): Sampler {
    const [found, symbol, low, range, high] = QUANTIFIER.exec(tokens[position] ?? '') ?? [];
    if (!found) return part;
    position++;
    const least = symbol ? Number(symbol === '+') : Number(low);
    const most = symbol === '?' ? 1 : symbol || (range && !high) ? undefined : Number(high ?? low);
    return (random) => {
      const usual =
        most === undefined
          ? least + random.below(random.chance(0.1) ? 12 : 3)
          : random.pick([least, most, random.between(least, most)]);
      const count = random.chance(symbol ? SLIP : 4 * SLIP) ? random.pick([least - 1, (most ?? 24) + 1]) : usual;
      let text = '';
      for (
        let left = Math.min(count ?? 0, MAX_REPEATS);
        left > 0 && partsLeft-- > 0 && text.length < MAX_SAMPLE;
        left--
      )
        text += part(random);
      return text;
    };
  }

  const whole = alternatives(0);
  return (random) => {
    captures = [];
    partsLeft = 4 * MAX_SAMPLE;
    return whole(random);
  };
}

function literalOf(token: string): string {
  if (!token.startsWith('\\')) return token;
  const code = /^\\[ux]\{?([\da-f]+)/i.exec(token)?.[1];
  return code ? characterAt(Number.parseInt(code, 16)) : (CONTROLS[token.slice(1)] ?? token.slice(1));
}

const characterAt = (code: number): string => String.fromCodePoint(Math.max(0, Math.min(code, 0x10ffff)));

/** The characters that a set names, with the ends of each range and their neighbours, and those of the alphabet that it holds. */
function membersOf(set: string): string[] {
  const parts = set.startsWith('[') ? (set.slice(set[1] === '^' ? 2 : 1, -1).match(CLASS_TOKEN) ?? []) : [];
  const named = parts.flatMap((part, index) => {
    const [before, after] = [parts[index - 1], parts[index + 1]].map((end) => end && literalOf(end).codePointAt(0));
    if (part !== '-' || typeof before !== 'number' || typeof after !== 'number')
      return /^\\[dswp]/i.test(part) ? [] : literalOf(part);
    return [before, before + 1, (before + after) >> 1, after - 1, after, before - 1, after + 1].map(characterAt);
  });
  const held = ALPHABET.filter(holder(set));
  return set[1] === '^' ? [...held, ...held, ...named] : [...named, ...held, ...held];
}

/** One set matches one character, in constant time. */
function holder(set: string): (character: string) => boolean {
  try {
    const single = new RegExp(`^${set}$`, /\\[pPu]\{/.test(set) ? 'u' : '');
    return (character) => single.test(character);
  } catch {
    return () => false;
  }
}
