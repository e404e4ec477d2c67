// The fleet as a document that, applied, changes nothing.
import { groupBy } from '../../support/collections.ts';
import { compareText } from '../../support/text.ts';
import { specOf } from '../fleet/host-spec.ts';
import type { Tree } from '../fleet/tree.ts';
import type { InventorySpec } from '../ledger/inventory.ts';
import { changedFields } from '../ledger/provider-comparison.ts';
import type { Provider } from '../ledger/provider.ts';
import type { FleetDocument, NamedEntry } from './document.ts';
import { escapeName } from './name-patterns.ts';

/** Everything is sorted, so that two exports can be compared line by line. */
export function* documentFor(trees: readonly Tree[]): Generator<void, FleetDocument> {
  const hosts: NamedEntry[] = [];
  // A template's hosts come and go. In a file, one that was stopped would return as a host without a machine.
  const lasting = trees.filter(({ root }) => root.template === null);
  for (const { root, providers } of lasting.toSorted((a, b) => byName(a.root, b.root))) {
    hosts.push(
      entryFor(
        root,
        groupBy(providers.toSorted(byName), ({ parentUuid }) => parentUuid),
      ),
    );
    yield;
  }
  return { hosts };
}

function entryFor(provider: Provider, families: ReadonlyMap<string | null, readonly Provider[]>): NamedEntry {
  const { name, uuid, parentUuid, labels, inventories, traits, aggregates } = provider;
  const isHost = parentUuid === null;
  const children = families.get(uuid);
  return {
    name: escapeName(name),
    uuid,
    // No state: applied next month, it would end somebody's maintenance, or call a healthy host dead.
    ...(isHost && Object.keys(labels).length > 0 && { labels: sortedRecord(Object.entries(labels)) }),
    ...(inventories.size > 0 && {
      inventories: sortedRecord([...inventories].map(([key, inventory]) => [key, shortest(inventory)])),
    }),
    ...(traits.size > 0 && { traits: [...traits].toSorted() }),
    ...(aggregates.size > 0 && { aggregates: [...aggregates].toSorted() }),
    ...(children && { children: children.map((child) => entryFor(child, families)) }),
  };
}

function shortest(spec: InventorySpec): number | Partial<InventorySpec> {
  const unusual = changedFields(specOf(spec.total), spec);
  if (unusual.length === 0) return spec.total;
  return { total: spec.total, ...Object.fromEntries(unusual.map((key) => [key, spec[key]])) };
}

function sortedRecord<Value>(entries: readonly (readonly [string, Value])[]): Record<string, Value> {
  return Object.fromEntries(entries.toSorted(([a], [b]) => compareText(a, b)));
}

function byName(a: Provider, b: Provider): number {
  return compareText(a.name, b.name);
}
