import type { Host } from '../api/schemas.ts';
import { addTo } from '../support/collections.ts';

/** The hosts' label keys: `room` first, then by how many hosts have them. */
export function labelKeysOf(hosts: readonly Host[]): string[] {
  const uses = new Map<string, number>();
  for (const { labels } of hosts) for (const key of Object.keys(labels)) addTo(uses, key, 1);
  return [...uses]
    .toSorted(([a, first], [b, second]) => Number(b === 'room') - Number(a === 'room') || second - first)
    .map(([key]) => key);
}
