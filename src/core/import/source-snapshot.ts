// One pass over another Placement's API. UUIDs are spelled as that Placement spells them.
import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../support/collections.ts';
import { excerpt } from '../../support/text.ts';
import type { Holdings } from '../ledger/consumer.ts';
import type { InventorySpec } from '../ledger/inventory.ts';
import type { NameKind } from '../ledger/vocabulary.ts';

export interface SourceProvider {
  readonly uuid: string;
  readonly name: string;
  readonly parent: string | null;
  readonly generation: number;
  readonly inventories: Readonly<Record<string, InventorySpec>>;
  /** Sorted, as are the aggregates. */
  readonly traits: readonly string[];
  readonly aggregates: readonly string[];
  /** Amounts by consumer UUID, then by resource class. */
  readonly allocations: Holdings;
  /** The source's own sums, which count allocations that it does not show. */
  readonly usages: Readonly<Record<string, number>>;
}

export interface SourceConsumer {
  readonly uuid: string;
  readonly project: string;
  readonly user: string;
  readonly type: string | null;
  readonly generation: number;
  readonly modified: string | null;
  readonly allocations: Holdings;
}

export interface SourceSnapshot {
  readonly names: Readonly<Record<NameKind, readonly string[]>>;
  readonly providers: ReadonlyMap<string, SourceProvider>;
  readonly consumers: ReadonlyMap<string, SourceConsumer>;
}

/** Every difference between two snapshots, a line for each object. */
export function changesBetween(first: SourceSnapshot, second: SourceSnapshot): string[] {
  const named = (names: readonly string[]): Map<string, object> => new Map(names.map((name) => [name, {}]));
  const providerName = (uuid: string): string =>
    (second.providers.get(uuid) ?? first.providers.get(uuid))?.name ?? uuid;
  return [
    ...changesIn(named(first.names.resource_class), named(second.names.resource_class), (name) => `class ${name}`),
    ...changesIn(named(first.names.trait), named(second.names.trait), (name) => `trait ${name}`),
    ...changesIn(first.providers, second.providers, (uuid) => `provider ${excerpt(providerName(uuid))}`),
    ...changesIn(first.consumers, second.consumers, (uuid) => `consumer ${uuid}`),
  ];
}

function changesIn<Item extends object>(
  before: ReadonlyMap<string, Item>,
  after: ReadonlyMap<string, Item>,
  describe: (key: string) => string,
): string[] {
  return unique([...before.keys(), ...after.keys()]).flatMap((key) => {
    const [was, is] = [before.get(key), after.get(key)];
    if (!was || !is) return `${describe(key)} was ${was ? 'deleted' : 'created'}`;
    const fields = (Object.keys(was) as (keyof Item)[]).filter((field) => !isDeepStrictEqual(was[field], is[field]));
    return fields.length > 0 ? `${describe(key)} changed (${fields.join(', ')})` : [];
  });
}
