import { useState } from 'preact/hooks';
import type { Named } from '../../api/schemas.ts';

export interface Ticks {
  /** Every row that matches is meant, on all pages. */
  readonly all: boolean;
  /** Those that are ticked; or with `all`, those that are not. */
  readonly exceptions: readonly Named[];
  readonly has: (row: Named) => boolean;
  readonly set: (rows: readonly Named[], ticked: boolean) => void;
  readonly tickAll: () => void;
  readonly clear: () => void;
}

/** Ticks outlast paging and sorting, but not a change of `filter`, which would hide what they mean. */
export function useTicks(filter: string): Ticks {
  const none = { filter, all: false, exceptions: [] as readonly Named[] };
  const [kept, keep] = useState(none);
  if (kept.filter !== filter) keep(none);
  const { all, exceptions } = kept.filter === filter ? kept : none;
  return {
    all,
    exceptions,
    has: (row) => all !== exceptions.some(({ uuid }) => uuid === row.uuid),
    set: (changed, ticked) => {
      const others = exceptions.filter((row) => !changed.some(({ uuid }) => uuid === row.uuid));
      keep({ filter, all, exceptions: ticked === all ? others : [...others, ...changed] });
    },
    tickAll: () => keep({ ...none, all: true }),
    clear: () => keep(none),
  };
}
