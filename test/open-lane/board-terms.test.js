import fc from 'fast-check';
import { expect, test } from 'vitest';
import { termsOf } from '../../src/open-lane/board/terms.ts';

const finds = (query, text) => termsOf(query).every((term) => termsOf(text).some((each) => each.startsWith(term)));

test.each([
  ['query', 'Two QUERIES failed'],
  ['limited', 'The rate-limit is low'],
  ['leader', 'On the leaderboard'],
  ['status url', 'Use `status_url`.'],
  ['ошибками', 'ОШИБКА в проверке'],
  ['медленный тест', 'Тесты идут медленно'],
  ['еще', 'Ещё раз'],
  ['замок', 'за\u0301мок'],
  ['йод', 'Йод'.normalize('NFD')],
  ['cafe', 'Un café'],
  ['STRASSE', 'Die Straße'],
  ['istanbul', 'İstanbul'],
  ['οδος', 'ΟΔΌΣ'],
  ['كتب', 'كَتَبَ'],
  ['שלום', 'שָׁלוֹם'],
  ['错误', '服务器返回错误信息'],
  ['误', '错误'],
  ['サーバー', 'APIサーバーが遅い'],
  ['api', 'APIサーバーが遅い'],
  ['오류', '오류가 있습니다'],
  ['ผิดพลาด', 'มีข้อผิดพลาดในไฟล์'],
  ['परीक्षण', 'यह परीक्षण धीमा है'],
  ['file', 'ﬁ\u00adle'],
])('%s finds "%s"', (query, text) => {
  expect(termsOf(query)).not.toEqual([]);
  expect(finds(query, text)).toBe(true);
});

test.each([
  ['board', 'On the leaderboard'],
  ['slow tests', 'The tests are quick'],
  ['йод', 'иод'],
  ['错误', '误错'],
])('%s does not find "%s"', (query, text) => {
  expect(finds(query, text)).toBe(false);
});

test('any text is found by itself among other words, in terms that a database can index', () => {
  const isFound = (text) => {
    expect(finds(text, `first ${text} last`)).toBe(true);
    for (const term of termsOf(text)) expect(term).toMatch(/^[^\0\s]{1,40}$/u);
  };
  fc.assert(fc.property(fc.string({ unit: 'grapheme', maxLength: 60 }), isFound), { seed: 1, numRuns: 300 });
});
