/** The map's value for a key, made and stored first if there is none. */
export function entryOf<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: NoInfer<Key>,
  make: () => NoInfer<Value>,
): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export type NonEmpty<Item> = [Item, ...Item[]];

export function isNonEmpty<Item>(items: readonly Item[]): items is Readonly<NonEmpty<Item>> {
  return items.length > 0;
}

export function lastOf<Item>(items: Readonly<NonEmpty<Item>>): Item {
  return items[items.length - 1] ?? items[0];
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, NonEmpty<Item>> {
  const groups = new Map<Key, NonEmpty<Item>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Pairs the items of two lists, which must be equally long. */
export function zip<Left, Right>(left: readonly Left[], right: readonly Right[]): [Left, Right][] {
  if (left.length !== right.length) throw new Error(`Lists of ${left.length} and ${right.length} cannot be paired.`);
  return left.map((item, index) => [item, right[index] as Right]);
}

/** Gives the new total. */
export function addTo<Key>(totals: Map<Key, number>, key: Key, amount: number): number {
  const total = (totals.get(key) ?? 0) + amount;
  totals.set(key, total);
  return total;
}

export type Keyed<Key> = ReadonlySet<Key> | ReadonlyMap<Key, unknown>;

export function haveSameKeys<Key>(a: Keyed<Key>, b: Keyed<Key>): boolean {
  if (a === b) return true;
  for (const key of a.keys()) if (!b.has(key)) return false;
  return a.size === b.size;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function* chunksOf<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** A loop that can pause after each item. */
export function* visiting<Item>(items: Iterable<Item>, visit: (item: Item) => void): Generator<void, void> {
  for (const item of items) {
    visit(item);
    yield;
  }
}

export function* filtering<Item>(items: Iterable<Item>, test: (item: Item) => boolean): Generator<void, Item[]> {
  const kept: Item[] = [];
  yield* visiting(items, (item) => test(item) && kept.push(item));
  return kept;
}

export function sumOf(numbers: readonly number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0);
}

/** Unlike Math.max(...numbers), it takes a list of any length. */
export function highest(numbers: readonly number[]): number {
  return numbers.reduce((most, number) => Math.max(most, number), -Infinity);
}

export function lowest(numbers: readonly number[]): number {
  return numbers.reduce((least, number) => Math.min(least, number), Infinity);
}

/** The lowest key first. Each key is worked out once. */
export function sortedBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => number): Item[] {
  return Array.from(items, (item) => ({ item, key: keyOf(item) }))
    .toSorted((a, b) => a.key - b.key || 0)
    .map(({ item }) => item);
}

/** One piece of work, before which a caller that paces it may pause. */
export function* computing<Result>(compute: () => Result): Generator<void, Result> {
  yield;
  return compute();
}
