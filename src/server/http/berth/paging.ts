/** `items` holds up to one more than the limit, which tells whether there is a next page. */
export function pageOf<Item>(
  items: readonly Item[],
  limit: number,
  markerOf: (item: Item) => string,
): { items: Item[]; next: string | null } {
  const last = items.length > limit ? items[limit - 1] : undefined;
  return { items: items.slice(0, limit), next: last === undefined ? null : markerOf(last) };
}
