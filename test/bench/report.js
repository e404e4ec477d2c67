// Results as text. A section is a comparison of `workloads`, or plain `rows` whose keys are the headings.

/** On standard error, so that standard output holds only results. */
export const progress = (message) => console.error(message);

export function formatSection(section) {
  const lines = section.rows ? formatRows(section.rows) : formatComparison(section);
  return [section.title, ...lines].join('\n');
}

function formatRows(rows) {
  const headings = Object.keys(rows[0]);
  return align([headings.map(spellOut), ...rows.map((row) => headings.map((key) => formatValue(row[key])))]);
}

function formatComparison({ labels, workloads, errors }) {
  const table = align([
    ['workload', ...labels.flatMap((label) => [label, '']), labels.length === 2 ? 'speed of first / second' : ''],
    ...workloads.map(({ name, unit, results, ratio }) => [
      name,
      ...results.flatMap((result) => (result ? [`${formatValue(result.value)} ${unit}`, details(result)] : ['-', ''])),
      ratio === undefined ? '' : `${formatValue(ratio)}×`,
    ]),
  ]);
  const failures = workloads.flatMap(({ name, results }) =>
    results.flatMap((result, index) =>
      result?.firstFailure ? [`First failure in ${name} (${labels[index]}): ${result.firstFailure}`] : [],
    ),
  );
  return [...table, ...failures, ...errors.map((error) => `FAILED ${error}`)];
}

function details({ value: _value, values: _values, firstFailure: _firstFailure, ...shown }) {
  return Object.entries(shown)
    .map(
      ([key, value]) => `${spellOut(key.replace(/Ms$/, ''))} ${formatValue(value)}${key.endsWith('Ms') ? ' ms' : ''}`,
    )
    .join(', ');
}

const spellOut = (key) => key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

function formatValue(value) {
  if (typeof value !== 'number') return value ?? '-';
  return value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

function align(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell, column) => cell.padEnd(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}
