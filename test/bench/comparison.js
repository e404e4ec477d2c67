// Runs workloads on targets, and sets the resulting columns of figures side by side.
import { stopIfInterrupted } from './load.js';
import { progress } from './report.js';
import { median, sum } from './statistics.js';

/** Details for which the median of the runs would hide a bad one. */
const MERGERS = { failures: sum, longestWaitMs: (values) => Math.max(...values) };

/** One column for each target. Targets take turns, so that a busy spell on the machine slows them alike. */
export async function measure(targets, workloads, options) {
  const columns = targets.map(({ label }) => ({ label, figures: [], errors: [] }));
  for (let run = 1; run <= options.runs; run++) {
    for (const workload of workloads) {
      for (const [index, target] of targets.entries()) {
        progress(`${workload.name} (${target.label}), run ${run} of ${options.runs}`);
        try {
          const figures = [await workload.run(target, options)].flat();
          columns[index].figures.push(...figures.map((figure) => ({ name: workload.name, ...figure })));
        } catch (error) {
          stopIfInterrupted();
          columns[index].errors.push(`${workload.name} (${target.label}): ${error.message}`);
        }
      }
    }
  }
  return columns;
}

/** A section of the report. With two columns, `ratio` is how many times faster the first is. */
export function compare(title, columns) {
  const units = new Map(columns.flatMap(({ figures }) => figures.map(({ name, unit }) => [name, unit])));
  const workloads = [...units].map(([name, unit]) => {
    const results = columns.map(({ figures }) => mergeRuns(figures.filter((figure) => figure.name === name)));
    const [first, second] = results;
    if (!first || !second) return { name, unit, results };
    return { name, unit, results, ratio: unit === '/s' ? first.value / second.value : second.value / first.value };
  });
  return {
    title,
    labels: columns.map(({ label }) => label),
    workloads,
    errors: columns.flatMap(({ errors }) => errors),
  };
}

function mergeRuns(runs) {
  if (runs.length === 0) return null;
  const keys = Object.keys(runs[0]).filter((key) => key !== 'name' && key !== 'unit');
  const merged = keys.map((key) => {
    const values = runs.map((run) => run[key]).filter((value) => value !== undefined);
    if (typeof values[0] === 'number') return [key, (MERGERS[key] ?? median)(values)];
    return [key, [...new Set(values)].join(' / ') || undefined];
  });
  return { ...Object.fromEntries(merged), values: runs.map(({ value }) => value) };
}
