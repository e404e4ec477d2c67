// When the request that a consumer was placed with still describes it.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../support/collections.ts';
import { compareText } from '../../support/text.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { hostsOf, sharesAt } from '../fleet/hosts.ts';
import {
  amountsOf,
  holdingsOf,
  type Allocation,
  type Amounts,
  type Consumer,
  type RequestDocument,
  type StoredPlacement,
} from './consumer.ts';

/**
 * Null while it holds other amounts than it asked for, since a move by the request would undo the resize. During an
 * evacuation it holds them on two hosts, and either will do.
 */
export function placementOf(
  fleet: Fleet,
  { placement, allocations }: Pick<Consumer, 'placement' | 'allocations'>,
): StoredPlacement | null {
  if (!placement) return null;
  const hosts = hostsOf(fleet, allocations);
  const held = hosts.length > 1 ? hosts.map((host) => sharesAt(fleet, allocations, host)) : [allocations];
  const asked = amountsAsked(placement.request);
  return held.some((shares) => isDeepStrictEqual(amountsOf(shares), asked)) ? placement : null;
}

/** By class, all groups together. */
export function amountsAsked(request: RequestDocument): Amounts {
  const groups = Object.entries(request).flatMap(([key, value]) =>
    key.startsWith('resources') ? [value as Amounts] : [],
  );
  return amountsOf(
    groups.flatMap((group) => Object.entries(group).map(([resourceClass, amount]) => ({ resourceClass, amount }))),
  );
}

/** A request for what is held. A class that it holds on several providers, such as two GPUs, is asked for in as many groups. */
export function sameResources(allocations: readonly Allocation[]): RequestDocument {
  const inOrder = allocations.toSorted((a, b) => compareText(a.provider, b.provider));
  const byClass = [...groupBy(inOrder, ({ resourceClass }) => resourceClass).values()];
  const spread = byClass.filter((own) => own.length === 1).flat();
  const groups = Object.values(holdingsOf(byClass.filter((own) => own.length > 1).flat()));
  return {
    ...(spread.length > 0 && { resources: amountsOf(spread) }),
    ...Object.fromEntries(groups.map((amounts, index) => [`resources${index + 1}`, amounts])),
  };
}
