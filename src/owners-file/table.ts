// CSV with a header, or a bare list of UUIDs, which is a table of one column without one.
import { parse } from 'csv-parse/sync';
import { groupBy } from '../model/collections.ts';
import { Failure } from '../model/failure.ts';
import { excerpt } from '../model/text.ts';
import { canonicalUuid } from '../model/uuid.ts';
import { ID_COLUMNS, isIdColumn, keyOf, type Row } from './fields.ts';

const DELIMITERS = [',', ';', '\t'];
/** The header, or the first UUID, must be among this many lines. */
const PREAMBLE_LINES = 20;
const MAX_LINE_CHARACTERS = 100_000;
/** What appending to a file that lacks its last newline makes of a row. */
const GLUED_UUID = /[a-z0-9][0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
/** Loose enough to catch a damaged UUID as well as a whole one. */
const RESEMBLES_UUID = /[0-9a-f]{8}-?[0-9a-z]{4}|[0-9a-z]{4}-[0-9a-f]{12}|(-[0-9a-f]{4}){2}/i;

interface Line {
  readonly number: number;
  readonly cells: string[];
}

export function tableRows(text: string): Row[] {
  const lines = text.split(/\r\n|\r|\n/);
  const tooLong = lines.findIndex((line) => line.length > MAX_LINE_CHARACTERS);
  if (tooLong >= 0) throw new Failure(`line ${tooLong + 1} is longer than ${MAX_LINE_CHARACTERS} characters.`);
  const start = findHeader(lines);
  return start ? csvRows(lines, start.index, start.delimiter) : listRows(lines);
}

/** A title may come before the header, but nothing that could be an owner. */
function findHeader(lines: readonly string[]): { index: number; delimiter: string } | undefined {
  const filled = [...lines.entries()].filter(([, line]) => !isEmpty(line)).slice(0, PREAMBLE_LINES);
  for (const [index, line] of filled) {
    if (RESEMBLES_UUID.test(line) && !isComment(line)) return undefined;
    const delimiter = DELIMITERS.find((each) => line.split(each).some((cell) => isIdColumn(cell.replaceAll('"', ''))));
    if (delimiter && !isComment(line)) return { index, delimiter };
  }
  return undefined;
}

function csvRows(lines: readonly string[], headerIndex: number, delimiter: string): Row[] {
  const [header, ...body] = readCsv(lines, headerIndex, delimiter);
  const columns = header!.cells;
  const repeated = [...groupBy(columns, keyOf)].find(([key, names]) => key !== '' && names.length > 1)?.[1][1];
  if (repeated) throw new Failure(`line ${header!.number}: the column "${excerpt(repeated)}" appears twice.`);
  const width = columns.findLastIndex((name) => name !== '') + 1;
  return (
    body
      // Joining two exports repeats the header.
      .filter(({ cells }) => cells.some((cell, index) => cell !== '' && cell !== columns[index]))
      .map(({ number, cells }) => {
        if (cells.slice(width).some((cell) => cell !== '')) {
          throw new Failure(`line ${number} has ${cells.length} fields, but the header has ${width}.`);
        }
        if (GLUED_UUID.test(cells.at(-1)!))
          throw new Failure(`line ${number} ends in a second UUID. Is a line break missing?`);
        return {
          place: `line ${number}`,
          fields: Object.fromEntries(columns.map((name, index) => [name, cells[index] ?? ''])),
        };
      })
  );
}

function readCsv(lines: readonly string[], headerIndex: number, delimiter: string): Line[] {
  // Emptied rather than dropped, so that line numbers stay true.
  const text = lines.map((line, index) => (index < headerIndex || isComment(line) ? '' : line)).join('\n');
  let records: { record: string[]; info: { lines: number } }[];
  try {
    records = parse(text, {
      delimiter,
      trim: true,
      skip_empty_lines: true,
      relax_column_count: true,
      info: true,
    }) as unknown as typeof records;
  } catch (error) {
    throw new Failure(`it is not valid CSV. ${excerpt((error as Error).message)}`);
  }
  return records.map(({ record, info }) => {
    // Two stray quotes would fold the owners between them into one field.
    if (record.some((cell) => cell.includes('\n') && RESEMBLES_UUID.test(cell))) {
      throw new Failure(
        `line ${info.lines}: a quoted field runs over lines that look like owners. Check for a stray quote.`,
      );
    }
    return { number: info.lines, cells: record };
  });
}

function listRows(lines: readonly string[]): Row[] {
  return lines.flatMap((line, index) => {
    if (isEmpty(line) || isComment(line)) return [];
    // A spreadsheet may add quotes, and separators for its empty columns.
    const uuid = /^\s*("?)([^\s,;"]+)\1[\s,;]*$/.exec(line)?.[2] ?? '';
    if (canonicalUuid(uuid)) return [{ place: `line ${index + 1}`, fields: { uuid } }];
    throw new Failure(
      `line ${index + 1}: "${excerpt(line.trim())}" is not a UUID. A list has one UUID a line, and # before a title or a comment. ` +
        `CSV needs a header with one of the columns ${ID_COLUMNS.join(', ')}.`,
    );
  });
}

function isEmpty(line: string): boolean {
  return /^[\s,;"]*$/.test(line);
}

/** A row whose first field happens to start with # is still a row. */
function isComment(line: string): boolean {
  return /^\s*#/.test(line) && !(RESEMBLES_UUID.test(line) && /[,;\t]/.test(line)) && !/^\s*#[,;\t]/.test(line);
}
