// One field a line, as `psql -x` and mysql's \G print rows.
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import { holdsNoRow, preambleOf, rowsUnder, type Row } from './rows.ts';

const FORMS = [
  { heading: /^[-─]\[ RECORD \d+ \]/, field: /^([^|│]*)[|│](.*)$/ },
  { heading: /^\*+ \d+\. row \*+\s*$/, field: /^([^:]+):(.*)$/ },
];

/** Undefined if the text is not in this form. */
export function expandedRows(lines: readonly string[]): Row[] | undefined {
  const preamble = preambleOf(lines).map(([, line]) => line);
  const form = FORMS.find(({ heading }) => preamble.some((line) => heading.test(line)));
  if (!form) return undefined;
  const records: { number: number; names: string[]; cells: string[] }[] = [];
  for (const [index, line] of lines.entries()) {
    const record = records.at(-1);
    if (form.heading.test(line)) records.push({ number: index + 1, names: [], cells: [] });
    else if (record && !holdsNoRow(line)) {
      const [, name = '', value] = form.field.exec(line) ?? [];
      if (value === undefined) throw new Failure(`line ${index + 1}: "${excerpt(line.trim())}" is not a field.`);
      // psql leaves out the name where a value goes on, and marks both ends of the break.
      const text = value.replace(/^[.…]|[.…+↵]$/g, '').trim();
      if (name.trim()) record.names.push(name.trim());
      record.cells.push(name.trim() ? text : (record.cells.pop() ?? '') + text);
    }
  }
  const { names } = records[0] ?? { names: [] };
  const other = records.find((record) => record.names.some((name, index) => name !== names[index]));
  if (other) throw new Failure(`line ${other.number} starts a record with other fields than the first.`);
  return rowsUnder(names, records, 'the first record');
}
