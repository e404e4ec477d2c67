// Tables drawn with lines, as openstack, mysql and psql print them. Each shows where it ends, so a cut one is refused.
import stringWidth from 'string-width';
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { isIdColumn } from './columns.ts';
import { headerlessRows } from './headerless.ts';
import { holdsNoRow, preambleOf, RESEMBLES_UUID, rowCountIn, rowsUnder, type Line, type Row } from './rows.ts';

const BORDER = /^\s*[+┌├└][-─][-─+┬┼┴]*[+┐┤┘]\s*$/;
/** What psql draws under its header, with no border round the table. */
const UNDERLINE = /^\s*[-─][-─+┼]*[-─]\s*$/;
const BAR = /[|│]/;
/** What a session that was copied from a terminal has between its tables. */
const PROMPT_OR_TIMING = /^(mysql>|MariaDB \[|\w+=[#>]|Time: \d|Bye$)/;
const STARTS_UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-/i;
const UUID_LENGTH = 36;

interface Table {
  readonly rows: Row[];
  /** The index of the line after it. */
  readonly next: number;
}

/** Undefined if the text is no such table. */
export function drawnRows(lines: readonly string[]): Row[] | undefined {
  const [start] = preambleOf(lines).find(([index]) => startsTable(lines, index)) ?? [];
  if (start === undefined) return undefined;
  const tables: Row[][] = [];
  for (let index = start; index < lines.length;) {
    const line = lines[index] ?? '';
    if (startsTable(lines, index)) {
      const { rows, next } = BORDER.test(line) ? borderedTable(lines, index) : underlinedTable(lines, index);
      tables.push(rows);
      index = next;
    } else if (holdsNoRow(line) || PROMPT_OR_TIMING.test(line)) index++;
    else throw new Failure(`line ${index + 1}: "${excerpt(line.trim())}" comes after the end of the table.`);
  }
  return tables.flat();
}

export function hasBorder(lines: readonly string[]): boolean {
  return preambleOf(lines).some(([, line]) => BORDER.test(line));
}

function startsTable(lines: readonly string[], index: number): boolean {
  const [line = '', next = ''] = lines.slice(index, index + 2);
  return BORDER.test(line) || (UNDERLINE.test(next) && line.split(BAR).some(isIdColumn));
}

function borderedTable(lines: readonly string[], top: number): Table {
  const borderAfter = (index: number): number => endAfter(lines, index, (line) => BORDER.test(line), 'closing border');
  const between = (start: number, end: number): Line[] =>
    cellLines(lines, start + 1, end, lines[top] ?? '').map(({ number, cells }) => ({
      number,
      cells: cells.slice(1, -1),
    }));
  const second = borderAfter(top);
  const first = between(top, second);
  if (first.some(({ cells }) => cells.some((cell) => RESEMBLES_UUID.test(cell))))
    return { rows: headerlessRows(first), next: second + 1 };
  const bottom = borderAfter(second);
  const columns = first.length > 0 ? first.reduce(joined).cells : [];
  return { rows: rowsUnder(columns, unwrapped(columns, between(second, bottom))), next: bottom + 1 };
}

function underlinedTable(lines: readonly string[], top: number): Table {
  // With its footer turned off, psql still ends with an empty line.
  const end = endAfter(lines, top + 1, (line) => line === '' || rowCountIn(line) !== undefined, 'count of rows');
  const [header, , ...body] = cellLines(lines, top, end, lines[top + 1] ?? '');
  const columns = header?.cells ?? [];
  return { rows: rowsUnder(columns, unwrapped(columns, body)), next: end };
}

function endAfter(lines: readonly string[], start: number, isEnd: (line: string) => boolean, what: string): number {
  for (let index = start + 1; index < lines.length; index++) if (isEnd(lines[index] ?? '')) return index;
  throw new Failure(`the table ends at line ${lines.length} without its ${what}. Was the file cut short?`);
}

function cellLines(lines: readonly string[], start: number, end: number, rule: string): Line[] {
  const joints = new Set([...rule.matchAll(/[^-─\s]/g)].map(({ index }) => index));
  return lines.slice(start, end).flatMap((line, offset) => {
    // psql marks a cell that goes on in the next line, where it would otherwise pad it.
    const cells = splitAt(line, joints).map((cell) => cell.replace(/^[.…]|[.…+↵]$/g, '').trim());
    return line.trim() ? [{ number: start + offset + 1, cells }] : [];
  });
}

/** A name may hold a bar of its own. Then only the bars that line up with the rule's joints divide cells. */
function splitAt(line: string, joints: ReadonlySet<number>): string[] {
  const [first = '', ...rest] = line.split(BAR);
  if (rest.length <= joints.size) return [first, ...rest];
  const cells = [first];
  let column = stringWidth(first);
  for (const part of rest) {
    cells.push(joints.has(column) ? part : `${cells.pop()}|${part}`);
    column += 1 + stringWidth(part);
  }
  return cells;
}

/** A row takes several lines if a cell is wrapped or has line breaks. The next row starts with the next UUID. */
function unwrapped(columns: readonly string[], body: readonly Line[]): Line[] {
  const startsWithUuid = (index: number): boolean => {
    const parts = body.slice(0, UUID_LENGTH).map(({ cells }) => cells[index] ?? '');
    return canonicalUuid(parts[0] ?? '') !== undefined || STARTS_UUID.test(parts.join(''));
  };
  const id = columns.findIndex((name, index) => isIdColumn(name) && startsWithUuid(index));
  const rows: Line[] = [];
  for (const line of body) {
    const last = rows.at(-1);
    const [sofar, part] = [last?.cells[id], line.cells[id]];
    const goesOn =
      sofar !== undefined &&
      line.cells.length === last!.cells.length &&
      (part === '' || (!canonicalUuid(sofar) && sofar.length + part!.length <= UUID_LENGTH));
    rows.push(goesOn ? joined(rows.pop()!, line) : line);
  }
  return rows;
}

function joined(first: Line, next: Line): Line {
  return { number: first.number, cells: first.cells.map((cell, index) => cell + (next.cells[index] ?? '')) };
}
