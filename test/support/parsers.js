import { createContext, runInContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

/** `THOROUGH=10` tries ten times as many texts. */
const THOROUGH = Number(process.env.THOROUGH ?? 1);

export const seeded = (numRuns = 100) => ({ seed: 9, numRuns: numRuns * THOROUGH });

const EVERYWHERE = ['\n', ' ', 'a', '1'];
const ODD = ['\0', '\r', '\t', 'я', '\u2028', '\u202e', '\ud800', '😀', '__proto__', 'constructor', '\\'];

/** Texts made of a format's own pieces, and its sample with a part cut out and such pieces put in. */
function textsLike({ pieces, sample = '' }) {
  const piece = fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...pieces, ...EVERYWHERE) }, fc.constantFrom(...ODD));
  const joined = (maxLength) => fc.array(piece, { maxLength, size: 'max' }).map((some) => some.join(''));
  const damaged = fc
    .tuple(fc.nat(sample.length), fc.nat(20), joined(3))
    .map(([at, cut, text]) => sample.slice(0, at) + text + sample.slice(at + cut));
  return fc.oneof(joined(30), damaged);
}

/** A slow pattern shows on one or two pieces that are repeated, after something that opens and before what fails. */
function pumpsFor({ pieces, sample = '' }) {
  const all = [...pieces, ...EVERYWHERE];
  const piece = fc.constantFrom(...all);
  const start = fc.oneof(
    piece,
    fc.nat(sample.length).map((at) => sample.slice(0, at)),
  );
  const unit = fc.oneof(
    piece,
    fc.tuple(piece, piece).map((two) => two.join('')),
  );
  return [...all.map((each) => ['a', each, '!']), ...fc.sample(fc.tuple(start, unit, piece), seeded(12))];
}

const context = createContext();

/** A cap, as on a run in the sandbox. It throws where a pattern would hang, and no sound reader comes near it. */
const capped = (work) => runInContext('work()', Object.assign(context, { work }), { timeout: 30_000 });

/** What a reader may take at each length and still stay under the cap at full size, if its time grows as the square. */
const HARMLESS = [
  { length: 4000, ms: 10 },
  { length: 20_000, ms: 250 },
];

/** Only a text that is already costly at the smaller sizes is worth trying at full size. */
function readPumped(read, [start, unit, end], maxLength = 200_000) {
  const readAt = (length) => capped(() => read(start + unit.repeat(length / unit.length) + end));
  function isCostly({ length, ms }) {
    const before = process.cpuUsage();
    readAt(Math.min(length, maxLength));
    const { user, system } = process.cpuUsage(before);
    return user + system > ms * 1000;
  }
  if (HARMLESS.every(isCostly)) readAt(maxLength);
}

/**
 * The properties that every reader of text has. Each gives `read`, the `pieces` of its syntax, the class of error that
 * it `refusesWith` if it has one, and a `sample` that it accepts if it reads files, however they were saved.
 * One whose input has a limit gives that as `maxLength`.
 */
export function describeParsers(parsers) {
  describe.each(Object.entries(parsers))('%s', (_, parser) => {
    const { sample, refusesWith, keepsBytes, maxLength } = parser;
    function read(text) {
      try {
        return parser.read(text);
      } catch (error) {
        if (refusesWith && error instanceof refusesWith) return error;
        throw error;
      }
    }

    test('fails only as it declares', () => {
      fc.assert(
        fc.property(textsLike(parser), (text) => void read(text)),
        seeded(),
      );
    });

    test('does not hang on any piece that is repeated', () => {
      for (const pump of pumpsFor(parser))
        expect(() => readPumped(read, pump, maxLength), pump.join('|')).not.toThrow();
    });

    if (!sample || keepsBytes) return;
    test('reads the same with CRLF and a byte-order mark', () => {
      const clean = parser.read(sample);
      const windows = sample.replaceAll('\n', '\r\n');
      expect(clean).not.toEqual(read(''));
      expect([windows, `\uFEFF${sample}`, `\uFEFF${windows}`].map(parser.read)).toEqual([clean, clean, clean]);
    });
  });
}

/** As a file's text reaches a reader: through the decoder, which drops a byte-order mark. */
export const decoded = (text) => new TextDecoder().decode(Buffer.from(text));

export const words = (list) => list.trim().split(/\s+/);
