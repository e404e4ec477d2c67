import { unique } from '../../support/collections.ts';
import type { Allocation } from '../ledger/consumer.ts';
import { isSharing } from '../ledger/provider.ts';
import type { HostOf } from '../ledger/evacuation.ts';
import { hasAny } from './filters.ts';
import type { Fleet } from './fleet.ts';
import { isDown, type Tree, type TreeProvider } from './tree.ts';

/** A consumer's host is the root of its non-sharing providers. During an evacuation it has two. */
export function hostsOf(fleet: Fleet, allocations: readonly Allocation[]): Tree[] {
  return unique(allocations.flatMap(({ provider }) => hostOf(fleet, provider) ?? []));
}

export function hostOf(fleet: Fleet, providerUuid: string): Tree | undefined {
  const provider = fleet.providers.get(providerUuid);
  return provider && !isSharing(provider) ? provider.tree : undefined;
}

/**
 * Where rules take a consumer to be: its hosts or, if it draws only on sharing providers, theirs. A host that is down
 * does not count beside one that is not, since an evacuation leaves its share there until that host restarts.
 */
export function homesAmong(providers: readonly TreeProvider[], wasLeft: (down: Tree) => boolean = () => true): Tree[] {
  const own = providers.filter((provider) => !isSharing(provider));
  const homes = unique((own.length > 0 ? own : providers).map(({ tree }) => tree));
  return homes.every(isDown) ? homes : homes.filter((home) => !isDown(home) || !wasLeft(home));
}

/** As homesAmong, but a consumer has left a host that is down only if live ones give it every class that it has there. */
export function homesOf(fleet: Fleet, allocations: readonly Allocation[]): Tree[] {
  const isReplaced = ({ resourceClass }: Allocation): boolean =>
    allocations.some((other) => {
      const host = other.resourceClass === resourceClass && hostOf(fleet, other.provider);
      return host && !isDown(host);
    });
  return homesAmong(providersOf(fleet, allocations), (down) =>
    allocations.filter(({ provider }) => hostOf(fleet, provider) === down).every(isReplaced),
  );
}

function providersOf(fleet: Fleet, allocations: readonly Allocation[]): TreeProvider[] {
  return allocations.flatMap(({ provider }) => fleet.providers.get(provider) ?? []);
}

/** What a consumer holds on one of its hosts, and on sharing providers. */
export function sharesAt(fleet: Fleet, allocations: readonly Allocation[], { root }: Tree): Allocation[] {
  return allocations.filter(({ provider }) => (hostOf(fleet, provider)?.root.uuid ?? root.uuid) === root.uuid);
}

/** The trees that a consumer depends on: its homes, and those of the sharing providers that it draws on. */
export function treesUsedBy(fleet: Fleet, allocations: readonly Allocation[]): Tree[] {
  const sharers = providersOf(fleet, allocations).filter(isSharing);
  return unique([...homesOf(fleet, allocations), ...sharers.map(({ tree }) => tree)]);
}

export function named({ root: { uuid, name } }: Tree): { uuid: string; name: string } {
  return { uuid, name };
}

export function hostsIn(fleet: Fleet): HostOf {
  return (provider) => {
    const host = hostOf(fleet, provider);
    return host && { ...named(host), isDown: isDown(host) };
  };
}

/** In order of preference: the root's own inventory, its children's, and that of providers that share with it. */
export function suppliersOf(fleet: Fleet, { root, providers }: Tree, resourceClass: string): TreeProvider[][] {
  const own = providers.filter(({ inventories }) => inventories.has(resourceClass));
  const aggregates = providers.flatMap((provider) => [...provider.aggregates]);
  const shared = fleet.sharers(resourceClass).filter((sharer) => hasAny(sharer.aggregates, aggregates));
  return [own.filter((provider) => provider === root), own, shared];
}
