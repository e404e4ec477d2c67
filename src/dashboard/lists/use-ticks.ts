import { useState } from 'preact/hooks';
import type { Named } from '../../api/schemas.ts';

export interface Ticks {
  /** Every row that matches is meant, on all pages. */
  readonly all: boolean;
  readonly rows: readonly Named[];
  readonly has: (row: Named) => boolean;
  readonly set: (rows: readonly Named[], ticked: boolean) => void;
  readonly tickAll: () => void;
  readonly clear: () => void;
}

/** Ticks outlast paging and sorting, but not a change of `filter`, which would hide what they mean. */
export function useTicks(filter: string, page: readonly Named[]): Ticks {
  const none = { filter, all: false, rows: [] as readonly Named[] };
  const [kept, keep] = useState(none);
  if (kept.filter !== filter) keep(none);
  const { all, rows } = kept.filter === filter ? kept : none;
  return {
    all,
    rows,
    has: (row) => all || rows.some(({ uuid }) => uuid === row.uuid),
    set: (changed, ticked) => {
      const others = (all ? page : rows).filter((row) => !changed.some(({ uuid }) => uuid === row.uuid));
      keep({ ...none, rows: ticked ? [...others, ...changed] : others });
    },
    tickAll: () => keep({ ...none, all: true }),
    clear: () => keep(none),
  };
}
