// A faultless snapshot of another Placement, in Berth's terms.
import { addTo, unique } from '../../support/collections.ts';
import { normalUuid } from '../../support/uuid.ts';
import { allocationsOf, type Consumer } from '../ledger/consumer.ts';
import { PLAIN_HOST, type NewProvider } from '../ledger/provider.ts';
import { depthOf } from './source-faults.ts';
import type { SourceSnapshot, SourceConsumer, SourceProvider } from './source-snapshot.ts';

export type ImportedConsumer = Omit<Consumer, 'labels' | 'placement'> & { readonly modified: string | null };

export interface ImportedLedger {
  /** Parents come before their children. */
  readonly providers: readonly NewProvider[];
  readonly consumers: readonly ImportedConsumer[];
}

export interface UsageDifference {
  readonly provider: string;
  readonly name: string;
  readonly resource_class: string;
  readonly source_usage: number;
  readonly allocated: number;
}

const identity = (spelling: string): string => normalUuid(spelling);

export function ledgerFrom(snapshot: SourceSnapshot): ImportedLedger {
  return {
    providers: [...snapshot.providers.values()]
      .map((provider) => ({ provider, depth: depthOf(snapshot, provider)! }))
      .toSorted((a, b) => a.depth - b.depth)
      .map(({ provider }) => providerFrom(provider)),
    consumers: [...snapshot.consumers.values()].map(consumerFrom),
  };
}

/** Placement counts allocations whose consumer it has lost, but shows them nowhere, so they cannot be imported. */
export function usageDifferencesIn(snapshot: SourceSnapshot): UsageDifference[] {
  return [...snapshot.providers.values()].flatMap((provider) => {
    const sums = sumsOf(provider);
    return unique([...Object.keys(provider.usages), ...sums.keys()])
      .map((resourceClass) => ({
        provider: identity(provider.uuid),
        name: provider.name,
        resource_class: resourceClass,
        source_usage: provider.usages[resourceClass] ?? 0,
        allocated: sums.get(resourceClass) ?? 0,
      }))
      .filter(({ source_usage, allocated }) => source_usage !== allocated);
  });
}

function sumsOf({ allocations }: SourceProvider): Map<string, number> {
  const sums = new Map<string, number>();
  for (const { resourceClass, amount } of allocationsOf(allocations)) addTo(sums, resourceClass, amount);
  return sums;
}

function providerFrom(provider: SourceProvider): NewProvider {
  const sums = sumsOf(provider);
  return {
    ...PLAIN_HOST,
    uuid: identity(provider.uuid),
    name: provider.name,
    parentUuid: provider.parent && identity(provider.parent),
    generation: provider.generation,
    inventories: new Map(
      Object.entries(provider.inventories).map(([name, spec]) => [name, { ...spec, used: sums.get(name) ?? 0 }]),
    ),
    traits: new Set(provider.traits),
    aggregates: new Set(provider.aggregates.map(identity)),
  };
}

function consumerFrom({
  uuid,
  project,
  user,
  type,
  generation,
  modified,
  allocations,
}: SourceConsumer): ImportedConsumer {
  return {
    uuid: identity(uuid),
    projectId: project,
    userId: user,
    type,
    generation,
    modified,
    allocations: allocationsOf(allocations).map((each) => ({ ...each, provider: identity(each.provider) })),
  };
}
