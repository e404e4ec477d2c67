// What every form of owners file is read into, and what the readers of its lines share.
import { Failure } from '../../support/failure.ts';
import { plural } from '../../support/text.ts';

export interface Row {
  /** "line 7" or "item 3". */
  readonly place: string;
  /** Names and values, in the file's order. A name may repeat. */
  readonly fields: readonly (readonly [string, unknown])[];
}

export interface Line {
  readonly number: number;
  readonly cells: readonly string[];
}

/** A header, or the first UUID, must be among this many lines. */
const PREAMBLE_LINES = 20;
/** Loose enough to catch a damaged UUID as well as a whole one. */
export const RESEMBLES_UUID = /[0-9a-f]{8}-?[0-9a-z]{4}|[0-9a-z]{4}-[0-9a-f]{12}|(-[0-9a-f]{4}){2}/i;
/** psql's, in any language, and mysql's. */
const ROW_COUNT = /^\s*(?:\((\d+) \p{L}+\)|(\d+) rows? in set\b.*)\s*$/u;

export function rowCountIn(line: string): number | undefined {
  const match = ROW_COUNT.exec(line);
  return match ? Number(match[1] ?? match[2]) : undefined;
}

export function isEmpty(line: string): boolean {
  return /^[\s,;"]*$/.test(line);
}

/** A row whose first field happens to start with # is still a row. */
export function isComment(line: string): boolean {
  return /^\s*#/.test(line) && !(RESEMBLES_UUID.test(line) && /[,;\t|]/.test(line)) && !/^\s*#[,;\t|]/.test(line);
}

export function holdsNoRow(line: string): boolean {
  return isEmpty(line) || isComment(line) || ROW_COUNT.test(line);
}

/** The lines that may be a title or a header, with their indexes: those before anything that could be an owner. */
export function preambleOf(lines: readonly string[]): [number, string][] {
  const preamble: [number, string][] = [];
  for (const [index, line] of lines.entries()) {
    if (holdsNoRow(line)) continue;
    if (RESEMBLES_UUID.test(line) || preamble.length === PREAMBLE_LINES) break;
    preamble.push([index, line]);
  }
  return preamble;
}

/** A spreadsheet may add or drop empty columns at the right. Any other difference in width is damage. */
export function rowsUnder(columns: readonly string[], body: readonly Line[], source: string = 'the header'): Row[] {
  const width = columns.findLastIndex((name) => name !== '') + 1;
  return body.map(({ number, cells }) => {
    if (cells.length < width || cells.slice(width).some((cell) => cell !== '')) {
      const cause = cells.length < width ? ' Was the file cut short?' : '';

      throw new Failure(`line ${number} has ${plural(cells.length, 'field')}, but ${source} has ${width}.${cause}`);
    }
    return { place: `line ${number}`, fields: columns.slice(0, width).map((name, index) => [name, cells[index]]) };
  });
}
