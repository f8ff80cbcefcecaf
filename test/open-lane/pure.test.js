import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { authorsView } from '../../src/open-lane/candidates/authors-view.ts';
import { maskedDiff } from '../../src/open-lane/candidates/masked-diff.ts';
import { fileIdsFor } from '../../src/open-lane/files/file-ids.ts';

const check = (property) => fc.assert(property, { seed: 1 });

test('file ids are distinct and safe in a branch name', () => {
  const path = fc.string({ unit: fc.constantFrom('a', 'A', '/', '.', '_', '-', 'я', ' '), minLength: 1, maxLength: 4 });
  check(
    fc.property(fc.uniqueArray(path, { maxLength: 30 }), (paths) => {
      const ids = paths.map(fileIdsFor(paths));
      return new Set(ids).size === paths.length && ids.every((id) => /^[a-z0-9][\w-]*$/.test(id));
    }),
  );
  expect(fileIdsFor(['src/slug.js'])('src/slug.js')).toBe('src_slug_js');
});

test("the author's view is the same whatever a run or an error produced", () => {
  const reportWith = (status, { text, number }) => ({
    verdict: { failed: 'rejected' }[status] ?? status,
    summary: text,
    error: { message: text },
    notes: [text],
    duration_ms: number,
    later_field: text,
    gates: [true, false].slice(0, status === 'error' ? 2 : 1).map((runs_code) => ({
      gate: 'unit_tests',
      status,
      runs_code,
      summary: text,
      file: text,
      duration_ms: number,
      evidence: { number },
      findings: Array(1 + (number % 3)).fill({
        rule: text,
        effect: 'reject',
        message: text,
        line: number,
        test: 'of the base',
      }),
    })),
  });
  const output = fc.record({ text: fc.string(), number: fc.nat() });
  check(
    fc.property(fc.constantFrom('passed', 'failed', 'inconclusive', 'error'), output, output, (status, a, b) => {
      const view = (each) => authorsView(reportWith(status, each), { isPublic: status === 'error' });
      expect(view(a)).toEqual(view(b));
    }),
  );
});

test.each([5, 3000])('the diff of %i rewritten lines applies', (count) => {
  const [before, after] = ['old', 'new'].map((word) =>
    Array.from({ length: count }, (_, n) => `${word} ${n}`).join('\n'),
  );
  const file = {
    path: 'a.js',
    before: { content: Buffer.from(before) },
    after: { content: Buffer.from(`${after}\n`) },
  };
  expect(
    applyPatch(
      before,
      maskedDiff({ files: [file] }, (text) => text),
    ),
  ).toBe(`${after}\n`);
});
