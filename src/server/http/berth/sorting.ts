// The sort, order and marker of a list. A marker holds the last item's place, so a page survives that item's removal.
import type { Operations } from '../../../api/operations.ts';
import type { Listing, Ordering, Place } from '../../../core/fleet/ordering.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { excerpt, isStorable } from '../../../support/text.ts';
import { pageOf } from './paging.ts';

export interface Sortable {
  /** The default sort, which is by a unique name. Its marker is that name. */
  readonly byName: string;
  /** Whether an item could have this place under a sort. */
  readonly allows: (place: Place, sort: string) => boolean;
}

type SortQuery = Omit<Operations['listHosts']['query'], 'select' | 'search' | 'over_capacity'>;

export function orderingOf({ sort, order, marker }: SortQuery, { byName, allows }: Sortable): Ordering {
  const descending = order === 'desc';
  if (!marker) return { sort, descending, after: undefined };
  const after = sort === byName ? { value: null, name: marker } : placeIn(marker, sort, descending);
  if (after && allows(after, sort)) return { sort, descending, after };
  throw new Refusal(400, `The marker '${excerpt(marker)}' is not the "next" of a page with this sort and order.`);
}

export function sortedPage<Item>(
  { limit, count }: SortQuery,
  { byName }: Sortable,
  { sort, descending }: Ordering,
  { entries, total }: Listing<Item>,
): { items: Item[]; next: string | null; total: number | undefined } {
  const { items, next } = pageOf(entries, limit, ({ place: { value, name } }) =>
    sort === byName ? name : Buffer.from(JSON.stringify([sort, descending, value, name])).toString('base64url'),
  );
  return { items: items.map(({ item }) => item), next, total: count ? total : undefined };
}

function placeIn(marker: string, sort: string, descending: boolean): Place | undefined {
  try {
    const [itsSort, itsOrder, value, name] = JSON.parse(Buffer.from(marker, 'base64url').toString()) as unknown[];
    const isValue = value === null || typeof value === 'number' || isText(value);
    return itsSort === sort && itsOrder === descending && isValue && isText(name) ? { value, name } : undefined;
  } catch {
    return undefined;
  }
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && isStorable(value);
}
