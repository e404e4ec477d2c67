import { unique } from './collections.ts';
import type { Allocation } from './consumer.ts';
import type { Fleet } from './fleet.ts';
import { isSharing } from './provider.ts';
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
 * Where rules and plans take a consumer to be: its hosts or, if it draws only on sharing providers, theirs. A host that
 * is down does not count beside one that is not, since an evacuation leaves its share there until that host restarts.
 */
export function homesAmong(providers: readonly TreeProvider[]): Tree[] {
  const own = providers.filter((provider) => !isSharing(provider));
  const homes = unique((own.length > 0 ? own : providers).map(({ tree }) => tree));
  return homes.length > 1 && !homes.every(isDown) ? homes.filter((home) => !isDown(home)) : homes;
}

export function homesOf(fleet: Fleet, allocations: readonly Allocation[]): Tree[] {
  return homesAmong(allocations.flatMap(({ provider }) => fleet.providers.get(provider) ?? []));
}

/** What a consumer holds on one of its hosts, and on sharing providers. */
export function sharesAt(fleet: Fleet, allocations: readonly Allocation[], { root }: Tree): Allocation[] {
  return allocations.filter(({ provider }) => (hostOf(fleet, provider)?.root.uuid ?? root.uuid) === root.uuid);
}

/** The trees that a consumer depends on: its homes, and those of the sharing providers that it draws on. */
export function treesUsedBy(fleet: Fleet, allocations: readonly Allocation[]): Tree[] {
  const providers = allocations.flatMap(({ provider }) => fleet.providers.get(provider) ?? []);
  return unique([...homesAmong(providers), ...providers.filter(isSharing).map(({ tree }) => tree)]);
}

export function named({ root: { uuid, name } }: Tree): { uuid: string; name: string } {
  return { uuid, name };
}
