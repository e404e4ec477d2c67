import type { Query } from '../query.ts';

const DEFAULT_LIMIT = 1000;

export function limitOf(query: Query): number {
  return Number(query.last('limit') ?? DEFAULT_LIMIT);
}

/** `items` holds up to one more than the limit, which tells whether there is a next page. */
export function pageOf<Item>(
  items: readonly Item[],
  limit: number,
  markerOf: (item: Item) => string,
): { items: Item[]; next: string | null } {
  return { items: items.slice(0, limit), next: items.length > limit ? markerOf(items[limit - 1]!) : null };
}
