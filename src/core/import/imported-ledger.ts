// A faultless snapshot of another Placement, in Berth's terms.
import { unique } from '../../support/collections.ts';
import { normalUuid } from '../../support/uuid.ts';
import { allocationsOf, amountsOf, type Consumer } from '../ledger/consumer.ts';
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
    const sums = amountsOf(allocationsOf(provider.allocations));
    return unique([...Object.keys(provider.usages), ...Object.keys(sums)])
      .map((resourceClass) => ({
        provider: normalUuid(provider.uuid),
        name: provider.name,
        resource_class: resourceClass,
        source_usage: provider.usages[resourceClass] ?? 0,
        allocated: sums[resourceClass] ?? 0,
      }))
      .filter(({ source_usage, allocated }) => source_usage !== allocated);
  });
}

function providerFrom(provider: SourceProvider): NewProvider {
  const sums = amountsOf(allocationsOf(provider.allocations));
  return {
    ...PLAIN_HOST,
    uuid: normalUuid(provider.uuid),
    name: provider.name,
    parentUuid: provider.parent && normalUuid(provider.parent),
    generation: provider.generation,
    inventories: new Map(
      Object.entries(provider.inventories).map(([name, spec]) => [name, { ...spec, used: sums[name] ?? 0 }]),
    ),
    traits: new Set(provider.traits),
    aggregates: new Set(provider.aggregates.map(normalUuid)),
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
    uuid: normalUuid(uuid),
    projectId: project,
    userId: user,
    type,
    generation,
    modified,
    allocations: allocationsOf(allocations).map((each) => ({ ...each, provider: normalUuid(each.provider) })),
  };
}
