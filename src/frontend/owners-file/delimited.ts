// Fields between separators, with a header or without, and a bare list of UUIDs.
import { parse } from 'csv-parse/sync';
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { ID_COLUMNS, isIdColumn } from './columns.ts';
import { headerlessRows } from './headerless.ts';
import {
  holdsNoRow,
  isComment,
  preambleOf,
  RESEMBLES_UUID,
  rowCountIn,
  rowsUnder,
  type Line,
  type Row,
} from './rows.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** What appending to a file that lacks its last newline makes of a row. */
const GLUED_UUID = /[a-z0-9][0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export function delimitedRows(lines: readonly string[]): Row[] {
  for (const [index, line] of preambleOf(lines)) {
    const delimiter = DELIMITERS.find((each) => splitPlainly(line, each).some(isIdColumn));
    if (!delimiter) continue;
    const [header, ...body] = readLines(lines, index, delimiter);
    const columns = header?.cells ?? [];
    // Joining two exports repeats the header.
    return rowsUnder(
      columns,
      body.filter(({ cells }) => cells.some((cell, at) => cell !== '' && cell !== columns[at])),
    );
  }
  const first = lines.find((line) => !holdsNoRow(line)) ?? '';
  // Spaces are what `openstack -f value` puts between fields.
  const delimiter = [...DELIMITERS, ' '].find((each) => {
    const cells = splitPlainly(each === ' ' ? first.trim() : first, each);
    return cells.length > 1 && cells.some(canonicalUuid);
  });
  if (!delimiter || lines.every((line) => holdsNoRow(line) || loneUuidIn(line))) return listRows(lines);
  return headerlessRows(readLines(lines, 0, delimiter).filter(({ cells }) => cells.some((cell) => cell !== '')));
}

function splitPlainly(line: string, delimiter: string): string[] {
  return line.split(delimiter).map((cell) =>
    cell
      .trim()
      .replace(/^"(.*)"$/, '$1')
      .trim(),
  );
}

function readLines(lines: readonly string[], start: number, delimiter: string): Line[] {
  // Emptied rather than dropped, so that line numbers stay true.
  const kept = lines.map((line, index) =>
    index < start || isComment(line) || rowCountIn(line) !== undefined ? '' : line,
  );
  const records = unquotedLines(kept, delimiter) ?? csvLines(kept.join('\n'), delimiter);
  const glued = records.find(({ cells }) => GLUED_UUID.test(cells.at(-1) ?? ''));
  if (glued) throw new Failure(`line ${glued.number} ends in a second UUID. Is a line break missing?`);
  return records;
}

/** mysql and psql quote nothing, so a quote in their output is part of a name. Their lines are all of one width. */
function unquotedLines(lines: readonly string[], delimiter: string): Line[] | undefined {
  if (delimiter === ',' || delimiter === ';') return undefined;
  const records = lines.flatMap((line, index) =>
    line.trim() ? [{ number: index + 1, cells: splitPlainly(line, delimiter) }] : [],
  );
  return records.every(({ cells }) => cells.length === records[0]?.cells.length) ? records : undefined;
}

function csvLines(text: string, delimiter: string): Line[] {
  let records: { record: string[]; info: { lines: number } }[];
  try {
    records = parse(text, {
      delimiter,
      trim: true,
      skip_empty_lines: true,
      relax_column_count: true,
      relax_quotes: true,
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

/** A spreadsheet may add quotes, and separators for its empty columns. */
function loneUuidIn(line: string): string | undefined {
  return canonicalUuid(/^\s*("?)([^\s,;"]+)\1[\s,;]*$/.exec(line)?.[2] ?? '');
}

function listRows(lines: readonly string[]): Row[] {
  return lines.flatMap((line, index): Row[] => {
    if (holdsNoRow(line)) return [];
    const uuid = loneUuidIn(line);
    if (uuid) return [{ place: `line ${index + 1}`, fields: [['uuid', uuid]] }];
    throw new Failure(
      `line ${index + 1}: "${excerpt(line.trim())}" is not a UUID. A list has one UUID a line, and # before a title or a comment. ` +
        `A header needs one of the columns ${ID_COLUMNS.join(', ')}.`,
    );
  });
}
