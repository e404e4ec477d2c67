// What another Placement can hold and Berth cannot. Each fault is named, so that it can be mended there.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, unique } from '../../support/collections.ts';
import { excerpt } from '../../support/text.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { allocationsOf } from '../ledger/consumer.ts';
import { MAX_TREE_DEPTH } from '../ledger/provider.ts';
import type { SourceSnapshot, SourceConsumer, SourceProvider } from './source-snapshot.ts';

/** Faults that one snapshot proves, even if the source changed during it. */
export function faultsIn(snapshot: SourceSnapshot): string[] {
  const providers = [...snapshot.providers.values()];
  return [
    ...identityFaults('provider', [...snapshot.providers.keys()]),
    ...identityFaults('consumer', [...snapshot.consumers.keys()]),
    ...identityFaults('aggregate', unique(providers.flatMap(({ aggregates }) => aggregates))),
    ...providers
      .filter((provider) => depthOf(snapshot, provider) === undefined)
      .map(({ name }) => `provider ${excerpt(name)} has no root within ${MAX_TREE_DEPTH} levels: look for a loop`),
    ...providers.flatMap(({ name, inventories }) =>
      Object.entries(inventories)
        .filter(([, spec]) => spec.allocation_ratio < 0)
        .map(([resourceClass]) => `provider ${excerpt(name)} has a negative allocation_ratio for ${resourceClass}`),
    ),
  ];
}

/** Where one answer contradicts another. These are faults only once the source is known to have kept still. */
export function contradictionsIn(snapshot: SourceSnapshot): string[] {
  const [classes, traits] = [new Set(snapshot.names.resource_class), new Set(snapshot.names.trait)];
  const ofProvider = (provider: SourceProvider): string[] =>
    [
      ...Object.keys(provider.inventories).flatMap((name) => (classes.has(name) ? [] : `the unlisted class ${name}`)),
      ...provider.traits.flatMap((name) => (traits.has(name) ? [] : `the unlisted trait ${name}`)),
      ...Object.entries(provider.allocations)
        .filter(([uuid, held]) => !isDeepStrictEqual(held, snapshot.consumers.get(uuid)?.allocations[provider.uuid]))
        .map(([uuid]) => `an allocation that consumer ${uuid} does not show`),
    ].map((what) => `provider ${excerpt(provider.name)} has ${what}`);
  const ofConsumer = (consumer: SourceConsumer): string[] =>
    allocationsOf(consumer.allocations).flatMap(({ provider: uuid, resourceClass }) => {
      const provider = snapshot.providers.get(uuid);
      const holding = `consumer ${consumer.uuid} holds ${resourceClass} on ${excerpt(provider?.name ?? uuid)}`;
      if (!provider?.inventories[resourceClass]) return `${holding}, which has no such inventory`;
      return provider.allocations[consumer.uuid] ? [] : `${holding}, which does not show it`;
    });
  return [
    ...[...snapshot.providers.values()].flatMap(ofProvider),
    ...[...snapshot.consumers.values()].flatMap(ofConsumer),
  ];
}

/** 1 for a root. Undefined if the parents loop, break off or go too deep. */
export function depthOf({ providers }: SourceSnapshot, start: SourceProvider): number | undefined {
  let provider: SourceProvider | undefined = start;
  for (let depth = 1; provider && depth <= MAX_TREE_DEPTH; depth++) {
    if (provider.parent === null) return depth;
    provider = providers.get(provider.parent);
  }
  return undefined;
}

function identityFaults(kind: string, spellings: readonly string[]): string[] {
  return [...groupBy(spellings, canonicalUuid)].flatMap(([uuid, same]) => {
    if (!uuid) return same.map((text) => `${kind} '${excerpt(text)}' is not a UUID`);
    return same.length > 1 ? `${kind}s ${same.join(' and ')} are one UUID in different spellings` : [];
  });
}
