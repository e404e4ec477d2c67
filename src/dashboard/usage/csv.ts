// A chart's figures as a file, in the ledger's own units.
import { stringify } from 'csv-stringify/sync';
import type { UsageHistoryRow } from '../../api/schemas.ts';
import { printable } from '../../support/text.ts';

const FIGURES = ['from', 'to', 'unit_hours', 'mean', 'peak'] as const;

export function downloadCsv({ resource_class, series = [] }: UsageHistoryRow, project: string | undefined): void {
  const columns = project === undefined ? ['class', ...FIGURES, 'capacity'] : ['project', 'class', ...FIGURES];
  const rows = series.map((point) => ({ ...point, class: resource_class, project: printable(project ?? '') }));
  // A project's id is somebody's text, which a spreadsheet must not run.
  const text = stringify(rows, { header: true, columns, escape_formulas: true });
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  link.download = `usage-${project ?? 'fleet'}-${resource_class}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}
