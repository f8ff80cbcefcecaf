import { beforeAll, expect, test } from 'vitest';

/** A file as an editor on Windows saves it. */
export const savedOnWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

export const rulesIn = (findings) => findings.map(({ rule, weight }) => `${rule}:${weight}`).sort();

/** One test for each row, all judged at once. `judge` gives each row's findings; a row has `gives`, and may have `says`. */
export function table(rows, judge) {
  let findings;
  beforeAll(async () => {
    findings = await judge(rows);
  }, 240_000);
  test.each(rows.map((row, index) => [row.name, row, index]))('%s', (_, { gives = [], says, line }, index) => {
    const found = findings[index];
    expect(rulesIn(found), found.map(({ message }) => message).join('\n')).toEqual([gives].flat().sort());
    if (says) expect(found.map(({ message }) => message).join('\n')).toMatch(says);
    if (line) expect(found[0].line).toBe(line);
  });
}
