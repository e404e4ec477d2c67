// An evacuation leaves the same share on two hosts, until the dead one restarts. Quotas and usage count it once.
import { isDeepStrictEqual } from 'node:util';
import type { Named } from '../../api/schemas.ts';
import { groupBy } from '../../support/collections.ts';
import { type Amounts, type Consumer, amountsOf } from './consumer.ts';

/** The host of a provider. One that shares has none. */
export type HostOf = (provider: string) => (Named & { readonly isDown: boolean }) | undefined;

type Holding = Pick<Consumer, 'allocations'>;

/** It keeps a share that it had, and has the same amounts on every other host. A new consumer on two hosts counts twice. */
export function isEvacuation(before: Holding | undefined, after: Holding, hostOf: HostOf): boolean {
  if (!before || after.allocations.length < 2) return false;
  const [earlier, shares] = [sharesByHost(before, hostOf), sharesByHost(after, hostOf)];
  return areAlike(shares) && [...shares].some(([host, amounts]) => isDeepStrictEqual(amounts, earlier.get(host)));
}

/** For a count of what is there already, where nothing says how a consumer came to be on two hosts. */
export function looksEvacuated(holding: Holding, hostOf: HostOf): boolean {
  return areAlike(sharesByHost(holding, hostOf));
}

export function sharesByHost({ allocations }: Holding, hostOf: HostOf): Map<string, Amounts> {
  const byHost = groupBy(allocations, ({ provider }) => hostOf(provider)?.uuid);
  return new Map([...byHost].flatMap(([host, own]) => (host === undefined ? [] : [[host, amountsOf(own)]])));
}

export function areAlike(shares: ReadonlyMap<string, Amounts>): boolean {
  const [first, ...others] = shares.values();
  return others.length > 0 && others.every((amounts) => isDeepStrictEqual(amounts, first));
}
