import { stringify } from 'csv-stringify/sync';
import { printable } from '../support/text.ts';

export const CSV_HEADERS = { 'Content-Type': 'text/csv; charset=utf-8' };

/**
 * A spreadsheet would run a cell that starts like a formula, and agents choose much of this text. Where the locale's
 * separator is a semicolon, a cell also starts after one, or after a tab or a line break. Numbers stay numbers.
 */
const defused = (text: string) => printable(text).replace(/(?<=^|[;\t\n])(?=(?:[^\S\t\n]|")*[=+\-@＝＋－＠])/g, "'");

export function csvText(columns: string[], rows: object[], { header = true } = {}): string {
  const cast = { string: defused, boolean: String, object: (value: object) => defused(JSON.stringify(value)) };
  return stringify(rows, { header, columns, record_delimiter: 'windows', quoted_match: /\n/, cast });
}
