/** The map's value for a key, made and stored first if there is none. */
export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) entryOf(groups, keyOf(item), () => []).push(item);
  return groups;
}

export function addTo<Key>(totals: Map<Key, number>, key: Key, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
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
