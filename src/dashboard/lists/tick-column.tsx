import type { Named } from '../../api/schemas.ts';
import { printable } from '../../support/text.ts';
import type { Column } from '../parts/table.tsx';
import type { Ticks } from './use-ticks.ts';

/** `isOutdated` while the rows are still those of an earlier filter. */
export function tickColumn<Row extends Named>(ticks: Ticks, page: readonly Row[], isOutdated: boolean): Column<Row> {
  const ticked = page.filter(ticks.has).length;
  return {
    title: 'Tick',
    kind: 'ticks',
    head: (
      <input
        type="checkbox"
        aria-label="Tick this page"
        disabled={isOutdated}
        checked={ticked === page.length}
        indeterminate={ticked > 0 && ticked < page.length}
        onChange={({ currentTarget }) => ticks.set(page, currentTarget.checked)}
      />
    ),
    cell: (row) => (
      <input
        type="checkbox"
        aria-label={`Tick ${printable(row.name)}`}
        disabled={isOutdated}
        checked={ticks.has(row)}
        onChange={({ currentTarget }) => ticks.set([row], currentTarget.checked)}
      />
    ),
  };
}
