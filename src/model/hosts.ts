import { unique } from './collections.ts';
import type { Allocation } from './consumer.ts';
import type { Fleet } from './fleet.ts';
import { isSharing } from './provider.ts';
import type { Tree, TreeProvider } from './tree.ts';

/** A consumer's host is the root of its non-sharing providers. During an evacuation it has two. */
export function hostsOf(fleet: Fleet, allocations: readonly Allocation[]): Tree[] {
  return unique(allocations.flatMap(({ provider }) => hostOf(fleet, provider) ?? []));
}

export function hostOf(fleet: Fleet, providerUuid: string): Tree | undefined {
  const provider = fleet.providers.get(providerUuid);
  return provider && !isSharing(provider) ? provider.tree : undefined;
}

/** Where rules take a consumer to be: its hosts or, if it draws only on sharing providers, theirs. */
export function homesAmong(providers: readonly TreeProvider[]): Tree[] {
  const own = providers.filter((provider) => !isSharing(provider));
  return unique((own.length > 0 ? own : providers).map(({ tree }) => tree));
}

export function named({ root: { uuid, name } }: Tree): { uuid: string; name: string } {
  return { uuid, name };
}
