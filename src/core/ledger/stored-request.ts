// When the request that a consumer was placed with still describes it.
import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../fleet/fleet.ts';
import { hostsOf, sharesAt } from '../fleet/hosts.ts';
import { amountsOf, type Amounts, type Consumer, type RequestDocument, type StoredPlacement } from './consumer.ts';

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
