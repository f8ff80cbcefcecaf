import { isUtf8 } from 'node:buffer';
import { CsvError, parse } from 'csv-parse/sync';
import { oneLine, plural } from '../../support/text.ts';
import { COLUMNS, type Review, reviewSchema } from './columns.ts';

export interface CsvFault {
  line: number;
  /** The number of the field, counted from 1. */
  column: number;
  message: string;
}

type Reading = { status: 'read'; review: Review } | { status: 'malformed'; errors: CsvFault[] };

const QUOTE_FAULTS: Partial<Record<CsvError['code'], string>> = {
  CSV_QUOTE_NOT_CLOSED: 'A quote is opened and never closed.',
  CSV_INVALID_CLOSING_QUOTE: 'Text follows a closing quote. Inside quotes, write a quote as two quotes.',
  INVALID_OPENING_QUOTE: 'A quote is inside a field. Put the whole field in quotes, and write that quote as two.',
};

const SEPARATORS: Record<string, string> = { ';': 'semicolons', '\t': 'tabs', '|': 'bars', ' ': 'spaces' };
const LINE_BREAK = /\r\n|\n|\r/;

const fault = (line: number, column: number, message: string): CsvFault => ({ line, column, message });
const quoted = (text: string) => JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);

/** Reads the header and exactly one row. Nothing is repaired. */
export function readReview(body: Buffer): Reading {
  const malformed = (...errors: CsvFault[]): Reading => ({ status: 'malformed', errors });
  const text = withoutLastBlankLines(new TextDecoder().decode(body));
  const lines = text.split(LINE_BREAK);
  const misfit = isUtf8(body) ? wrappingFault(lines) : encodingFault(lines);
  if (misfit) return malformed(misfit);

  const { records, error } = splitRecords(text);
  const [header, row] = records;
  const flaw = (header && headerFault(header)) ?? rowsFault(records, error);
  if (flaw || !row) return malformed(flaw ?? fault(2, 1, 'The row is missing: there is only the header.'));

  const parsed = reviewSchema.safeParse(Object.fromEntries(COLUMNS.map((name, index) => [name, row[index]])));
  if (parsed.success) return { status: 'read', review: parsed.data };
  return malformed(
    ...parsed.error.issues.map(({ path: [name], message }) => {
      const index = (COLUMNS as readonly unknown[]).indexOf(name);
      return fault(2, index + 1, `${String(name)} ${message}, and is ${row[index] ? quoted(row[index]) : 'empty'}.`);
    }),
  );
}

function withoutLastBlankLines(text: string): string {
  const kept = text.trimEnd();
  return kept + text.slice(kept.length).split(LINE_BREAK, 1)[0];
}

function encodingFault(lines: string[]): CsvFault {
  const index = lines.findIndex((line) => line.includes('\uFFFD'));
  const column = lines[index]?.split('\uFFFD', 1)[0]?.split(',').length ?? 1;
  return fault(index + 1, Math.min(column, COLUMNS.length), 'The text is not UTF-8.');
}

/** What models and spreadsheets put around the CSV, or in its place. */
function wrappingFault(lines: string[]): CsvFault | undefined {
  const [first = ''] = lines;
  if (lines.every((line) => !line.trim())) return fault(1, 1, 'The answer is empty.');
  if (first.includes('\0')) return fault(1, 1, 'The text is not UTF-8: it holds NUL, as UTF-16 does.');
  const fence = lines.findIndex((line) => /^\s*(```|~~~)/.test(line));
  if (fence >= 0) return fault(fence + 1, 1, 'There is a Markdown fence. Send the CSV bare.');
  if (/^\s*[{[]|^".*\\n/.test(first)) return fault(1, 1, 'This is JSON. Send the CSV itself as the body.');
  if (/^\s*\|/.test(first)) return fault(1, 1, 'This is a Markdown table. Send CSV.');
  const separator = SEPARATORS[first.match(/^"?review_id"?(.)"?challenge_id/)?.[1] ?? ','];
  if (separator) return fault(1, 1, `The separator must be a comma, and the header uses ${separator}.`);

  const header = lines.findIndex((line) => /review.?id\W+challenge.?id/i.test(line));
  if (header > 0)
    return fault(1, 1, `${first.trim() ? 'Prose or other text' : 'A blank line'} comes before the header.`);
  if (/^"?rev_/.test(first)) return fault(1, 1, 'The header is missing. Send csv_header as the first line.');
  if (header < 0 && !COLUMNS.some((name) => name.includes('_') && first.toLowerCase().includes(name))) {
    return fault(1, 1, 'This is prose or other text, with no header. Send csv_header and one row.');
  }
  return undefined;
}

/** The records up to the first fault in quoting. */
function splitRecords(text: string): { records: string[][]; error?: CsvFault } {
  const records: string[][] = [];
  const collect = (record: string[]) => void records.push(record);
  try {
    parse(text, { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true, on_record: collect });
    return { records };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const message = QUOTE_FAULTS[error.code] ?? oneLine(error.message, 200);
    return { records, error: fault(records.length + 1, Number(error.column) + 1, message) };
  }
}

function headerFault(header: string[]): CsvFault | undefined {
  const index = COLUMNS.findIndex((name, at) => header[at] !== name);
  const [expected, found] = [COLUMNS[index], header[index < 0 ? COLUMNS.length : index]];
  if (!expected) {
    if (found === undefined) return undefined;
    return fault(1, COLUMNS.length + 1, `The header has an extra column after reason: ${quoted(found)}.`);
  }
  const cause = found === undefined ? 'it ends there' : `it has ${quoted(found)}`;
  return fault(1, index + 1, `The header is changed: it must have ${expected} here, and ${cause}.`);
}

function rowsFault([, row, ...rest]: string[][], error: CsvFault | undefined): CsvFault | undefined {
  if (!row) return error;
  if (row.length === 1) {
    const separator = Object.entries(SEPARATORS).find(([mark]) => row[0]?.split(mark).length === COLUMNS.length);
    if (separator) return fault(2, 1, `The separator must be a comma, and the row uses ${separator[1]}.`);
    if (!row[0]?.trim()) return fault(2, 1, 'A blank line comes between the header and the row.');
  }
  if (row[0] === COLUMNS[0]) return fault(2, 1, 'The header is repeated.');
  if (row.length !== COLUMNS.length) {
    const mend = row.length > COLUMNS.length ? 'Put a reason that has a comma in quotes.' : 'Fill in every column.';
    const column = Math.min(row.length, COLUMNS.length) + 1;
    return fault(2, column, `The row has ${plural(row.length, 'field')}, and must have ${COLUMNS.length}. ${mend}`);
  }
  if (rest.length === 0 && !error) return undefined;
  const index = rest.findIndex((record) => record.join('').trim() !== '');
  const line = 2 + row.join('').split(LINE_BREAK).length + (index < 0 && error ? rest.length : Math.max(0, index));
  const isRow = (rest.at(Math.max(0, index))?.length ?? 0) >= COLUMNS.length;
  return fault(
    line,
    1,
    `${isRow ? 'There is a second row' : 'Prose or other text follows the row'}. Send exactly one row.`,
  );
}
