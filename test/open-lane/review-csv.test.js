import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CSV_HEADER, warningsFor } from '../../src/open-lane/reviews/columns.ts';
import { readReview } from '../../src/open-lane/reviews/csv.ts';
import { reviewCsv } from '../support/tournament.js';

const PAIR = { review_task_id: 'rev_1', challenge_id: 'ch_1', candidate_a: { id: 'a1' }, candidate_b: { id: 'b1' } };
const GOOD = reviewCsv(PAIR);
const ROW = GOOD.split('\n')[1];
const read = (body) => readReview(Buffer.from(body));
const withField = (name, value) => reviewCsv(PAIR, { [name]: value });
const separatedBy = (mark) => reviewCsv(PAIR, { reason: 'Shorter.' }).replaceAll(',', mark);

test('the header is the published one', () => {
  expect(CSV_HEADER).toBe(
    'review_id,challenge_id,candidate_a,candidate_b,better,score_a,score_b,correctness_a,correctness_b,security_a,security_b,readability_a,readability_b,maintainability_a,maintainability_b,performance_a,performance_b,test_quality_a,test_quality_b,regression_risk_a,regression_risk_b,reason',
  );
});

test.each([
  ['a clean file', GOOD],
  ['a byte-order mark', `\uFEFF${GOOD}`],
  ['CRLF', GOOD.replaceAll('\n', '\r\n')],
  ['mixed line endings', GOOD.replace('\n', '\r\n')],
  ['trailing blank lines', `${GOOD}\r\n \n\n`],
  ['no final newline', GOOD.trimEnd()],
  ['every field in quotes', GOOD.replace(/^[\w,]+/gm, (fields) => fields.replace(/\w+/g, '"$&"'))],
])('%s is accepted', (_, body) => {
  expect(read(body).review).toMatchObject({ review_id: 'rev_1', score_a: 80, reason: 'Shorter, and "plain".' });
});

test.each([
  ['nothing', '', 1, 1, /empty/],
  ['only blank lines', ' \n\n', 1, 1, /empty/],
  ['UTF-16', Buffer.from(`\uFEFF${GOOD}`, 'utf16le'), 1, 1, /not UTF-8/],
  ['UTF-16 without a mark', Buffer.from(GOOD, 'utf16le'), 1, 1, /UTF-16/],
  ['Latin-1', Buffer.from(withField('reason', 'Naïve.'), 'latin1'), 2, 22, /not UTF-8/],
  ['a fence', `\`\`\`csv\n${GOOD}\`\`\`\n`, 1, 1, /Markdown fence/],
  ['only a closing fence', `${GOOD}\`\`\``, 3, 1, /Markdown fence/],
  ['a JSON object', JSON.stringify({ csv: GOOD }), 1, 1, /JSON/],
  ['a JSON string', JSON.stringify(GOOD), 1, 1, /JSON/],
  ['a Markdown table', `| ${separatedBy(' | ')}`, 1, 1, /Markdown table/],
  ['semicolons', separatedBy(';'), 1, 1, /comma.*semicolons/],
  ['tabs', separatedBy('\t'), 1, 1, /comma.*tabs/],
  ['bars', separatedBy('|'), 1, 1, /comma.*bars/],
  ['semicolons in the row', `${CSV_HEADER}\n${separatedBy(';').split('\n')[1]}`, 2, 1, /row uses semicolons/],
  ['prose before', `Here is my review:\n${GOOD}`, 1, 1, /Prose.*before the header/],
  ['a blank line before', `\n${GOOD}`, 1, 1, /blank line.*before the header/],
  ['prose after', `${GOOD}\nI hope that helps.`, 4, 1, /Prose.*follows the row/],
  ['prose with quotes after', `${GOOD}I chose "A".`, 3, 1, /Prose.*follows the row/],
  ['prose alone', 'I think that "A" is better, on the whole.', 1, 1, /prose/],
  ['no header', ROW, 1, 1, /header is missing/],
  ['no row', `${CSV_HEADER}\n`, 2, 1, /row is missing/],
  ['a repeated header', `${CSV_HEADER}\n${GOOD}`, 2, 1, /header is repeated/],
  ['a blank line between', GOOD.replace('\n', '\n\n'), 2, 1, /blank line.*between/],
  ['a second row', `${GOOD}${ROW}`, 3, 1, /second row/],
  ['a renamed column', GOOD.replace('better', 'winner'), 1, 5, /header.*better.*"winner"/],
  ['reordered columns', GOOD.replace('score_a,score_b', 'score_b,score_a'), 1, 6, /header.*score_a.*"score_b"/],
  ['a header in capitals', GOOD.replace(CSV_HEADER, CSV_HEADER.toUpperCase()), 1, 1, /header.*"REVIEW_ID"/],
  ['a header in words', GOOD.replace(CSV_HEADER, CSV_HEADER.replaceAll('_', ' ')), 1, 1, /header.*"review id"/],
  ['spaces in the header', GOOD.replace(',', ', '), 1, 2, /header.*" challenge_id"/],
  ['a missing column', GOOD.replace(',reason', ''), 1, 22, /header.*reason.*ends/],
  ['an extra column', GOOD.replace('reason', 'reason,notes'), 1, 23, /extra column.*"notes"/],
  ['a short row', GOOD.replace(',low,low', ''), 2, 21, /20 fields.*22/],
  ['a bare comma in the reason', withField('reason', 'Short, plain.'), 2, 23, /23 fields.*comma in quotes/],
  ['an unclosed quote', withField('reason', '"Short'), 2, 22, /never closed/],
  ['a quote in a bare field', withField('reason', 'It is "plain"'), 2, 22, /quote is inside a field/],
  ['a quote after a backslash', withField('reason', '"It is \\"plain\\""'), 2, 22, /two quotes/],
  ['an empty id', withField('review_id', ''), 2, 1, /review_id.*empty/],
  ['a padded id', withField('candidate_a', ' a1'), 2, 3, /candidate_a must be the id exactly/],
  ['better in lower case', withField('better', 'a'), 2, 5, /A, B or TIE, in capitals/],
  ['an unknown better', withField('better', 'BOTH'), 2, 5, /A, B or TIE.*"BOTH"/],
  ['a score of 0', withField('score_a', 0), 2, 6, /score_a.*1 to 100/],
  ['a score of 101', withField('score_b', 101), 2, 7, /score_b.*1 to 100/],
  ['a fraction', withField('score_a', '80.5'), 2, 6, /whole number/],
  ['a percentage', withField('score_a', '80%'), 2, 6, /whole number.*"80%"/],
  ['an exponent', withField('score_a', '1e1'), 2, 6, /whole number/],
  ['a criterion of 11', withField('security_b', 11), 2, 11, /security_b.*1 to 10,/],
  ['a negative criterion', withField('readability_a', -1), 2, 12, /readability_a.*1 to 10/],
  ['N/A', withField('test_quality_a', 'N/A'), 2, 18, /test_quality_a.*"N\/A"/],
  ['an unknown risk', withField('regression_risk_b', 'none'), 2, 21, /low, medium or high/],
  ['an empty reason', withField('reason', '""'), 2, 22, /reason must say why/],
  ['a reason of two lines', withField('reason', '"One.\nTwo."'), 2, 22, /one line/],
  ['a long reason', withField('reason', 'x'.repeat(501)), 2, 22, /at most 500/],
  ['a control character', withField('reason', 'Red\u001b[31m'), 2, 22, /control characters/],
])('%s is refused with its place and cause', (_, body, line, column, cause) => {
  expect(read(body).errors).toEqual([{ line, column, message: expect.stringMatching(cause) }]);
});

test('every faulty field is named at once', () => {
  const { errors } = read(reviewCsv(PAIR, { better: '?', score_b: 'x', regression_risk_a: 'High' }));
  expect(errors.map(({ column }) => column)).toEqual([5, 7, 20]);
});

test('any one-line reason in quotes comes back as it was', () => {
  const reasons = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 50 }).filter((text) => /\S/.test(text));
  fc.assert(
    fc.property(reasons, (reason) => {
      expect(read(withField('reason', `"${reason.replaceAll('"', '""')}"`)).review.reason).toBe(reason);
    }),
    { seed: 1 },
  );
  expect(read(withField('reason', '😀'.repeat(500))).status).toBe('read');
});

test('whatever is put into an answer, each error has a line and a column', () => {
  const junk = fc.constantFrom('"', ',', '\n', '\r', '\0', ' ', '""', '\n"', '\uFEFF');
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(GOOD.length), junk), { maxLength: 3 }), (edits) => {
      const text = edits.reduce((text, [at, part]) => text.slice(0, at) + part + text.slice(at), GOOD);
      const { status, errors = [] } = read(text);
      expect(errors.length > 0).toBe(status === 'malformed');
      for (const { line, column } of errors) expect(Math.min(line, column)).toBeGreaterThan(0);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['A', 60, 80, 1],
  ['B', 80, 60, 1],
  ['A', 70, 70, 0],
  ['TIE', 70, 72, 0],
])('better %s with scores %i and %i gives %i warnings', (better, score_a, score_b, count) => {
  expect(warningsFor({ better, score_a, score_b })).toHaveLength(count);
});
