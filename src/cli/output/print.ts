// Everything that a command prints goes through here, so users' text stays text in terminals and spreadsheets.
import { stringify } from 'csv-stringify/sync';
import stringWidth from 'string-width';
import { printable } from '../../support/text.ts';

export interface Format {
  readonly json?: boolean;
  readonly csv?: boolean;
}

export type Cell = string | number | null | undefined;

export interface Table {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

export const DRY_RUN_NOTE = 'This was a dry run: nothing has changed.';

const FIGURE = /^\d[\d/%.]*!?$/;

export function say(...lines: readonly string[]): void {
  console.log(lines.map(printable).join('\n'));
}

export function warn(line: string): void {
  console.error(printable(line));
}

let hasPrintedJson = false;

/** Standard output holds one document, so a failure that follows a command's result adds none. */
export function printJson(value: unknown): void {
  if (hasPrintedJson) return;
  hasPrintedJson = true;
  console.log(JSON.stringify(value, null, 2).replace(/[^\n]+/g, printable));
}

/** For a command that prints one document after another. */
export function printJsonLine(value: unknown): void {
  console.log(printable(JSON.stringify(value)));
}

export function printCsv({ columns, rows }: Table): void {
  const header = columns.map((column) => column.replaceAll(' ', '_'));
  const safe = rows.map((row) => row.map((cell) => (typeof cell === 'string' ? printable(cell) : cell)));
  process.stdout.write(stringify([header, ...safe], { escape_formulas: true }));
}

export function printTable({ columns, rows }: Table): void {
  const body = rows.map((row) => row.map((cell) => printable(String(cell ?? '-'))));
  const lines = [columns.map((column) => column.toUpperCase()), ...body];
  const pads = columns.map((_, index) => {
    const width = lines.reduce((widest, line) => Math.max(widest, stringWidth(line[index] ?? '')), 0);
    const filled = body.map((line) => line[index] ?? '').filter((cell) => cell !== '-');
    const isNumeric = filled.length > 0 && filled.every((cell) => FIGURE.test(cell));
    return (cell: string): string => {
      const space = ' '.repeat(width - stringWidth(cell));
      return isNumeric ? space + cell : cell + space;
    };
  });
  console.log(
    lines
      .map((line) =>
        pads
          .map((pad, index) => pad(line[index] ?? ''))
          .join('  ')
          .trimEnd(),
      )
      .join('\n'),
  );
}

/** A list in whichever format was asked for. `csv` may hold plainer values than the table. */
export function printList(format: Format, list: { json: unknown; table: Table; csv?: Table; empty: string }): void {
  if (format.json) printJson(list.json);
  else if (format.csv) printCsv(list.csv ?? list.table);
  else if (list.table.rows.length === 0) say(list.empty);
  else printTable(list.table);
}

/** To the second, in UTC. */
export function shortTime(iso: string): string {
  return `${iso.slice(0, 19)}Z`;
}

/** How the user started this command, for advice that can be pasted. */
export const BERTH = process.env.npm_command === 'exec' ? 'npx berth' : 'berth';
