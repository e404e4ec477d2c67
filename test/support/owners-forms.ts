// A table of owners, written as each tool prints it. A null cell is null.

const spell = (rows, word) => rows.map((row) => row.map((cell) => cell ?? word));
const text = (lines) => `${lines.join('\n')}\n`;
const separated = (rows, separator) => text(rows.map((row) => row.join(separator)));

function aligned(rows) {
  const widths = rows[0].map((_, index) => Math.max(...rows.map((row) => row[index].length)));
  return {
    rule: widths.map((width) => '-'.repeat(width + 2)).join('+'),
    lines: rows.map((row) => row.map((cell, index) => ` ${cell.padEnd(widths[index])} `).join('|')),
  };
}

function bordered(...sections) {
  const { rule, lines } = aligned(sections.flat());
  const boxes = sections.flatMap(({ length }) => [...lines.splice(0, length).map((line) => `|${line}|`), `+${rule}+`]);
  return text([`+${rule}+`, ...boxes]);
}

function underlined(columns, rows) {
  const { rule, lines } = aligned([columns, ...spell(rows, '')]);
  return text([lines[0], rule, ...lines.slice(1), `(${rows.length} rows)`, '']);
}

const records = (columns, rows, heading, field) =>
  text(
    rows.flatMap((row, at) => [...heading(at + 1), ...row.map((cell, index) => field(columns[index], cell, index))]),
  );

export const FORMS = {
  csv: (columns, rows) => separated([columns, ...spell(rows, '')], ','),
  json: (columns, rows) =>
    JSON.stringify(rows.map((row) => Object.fromEntries(row.map((cell, index) => [columns[index], cell])))),
  yaml: (columns, rows) =>
    records(
      columns,
      rows,
      () => [],
      (name, cell, index) => `${index ? ' ' : '-'} ${name}: ${cell}`,
    ),
  openstack: (columns, rows) => bordered([columns], spell(rows, 'None')),
  'openstack -f value': (_, rows) => separated(spell(rows, 'None'), ' '),
  mysql: (columns, rows) => `${bordered([columns], spell(rows, 'NULL'))}${rows.length} rows in set (0.00 sec)\n`,
  'mysql -B': (columns, rows) => separated([columns, ...spell(rows, 'NULL')], '\t'),
  'mysql -N': (_, rows) => separated(spell(rows, 'NULL'), '\t'),
  'mysql -Nt': (_, rows) => bordered(spell(rows, 'NULL')),
  'mysql \\G': (columns, rows) =>
    records(
      columns,
      spell(rows, 'NULL'),
      (n) => [`***** ${n}. row *****`],
      (name, cell) => `${name.padStart(12)}: ${cell}`,
    ),
  psql: underlined,
  'psql -A': (columns, rows) => `${separated([columns, ...spell(rows, '')], '|')}(${rows.length} rows)\n`,
  'psql -At': (_, rows) => separated(spell(rows, ''), '|'),
  'psql -t': (_, rows) => text([...aligned(spell(rows, '')).lines, '']),
  'psql -x': (columns, rows) =>
    records(
      columns,
      spell(rows, ''),
      (n) => [`-[ RECORD ${n} ]-----`],
      (name, cell) => `${name.padEnd(12)} | ${cell}`,
    ),
  'psql COPY': (_, rows) => separated(spell(rows, '\\N'), '\t'),
};
