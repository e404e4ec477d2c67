// Which trees are worth searching. The fleet's indexes make a selective query cost what its answer costs.
import type { Fleet } from '../fleet/fleet.ts';
import type { TreeIndex } from '../fleet/tree-index.ts';
import type { Source } from './options.ts';
import type { CandidateRequest } from './request.ts';

/** Sets of root UUIDs. Every possible anchor is in at least one of them. */
export type Cover = ReadonlySet<string>[];

export function smallestCover(fleet: Fleet, request: CandidateRequest, sources: readonly Source[]): Cover {
  return covers(fleet, request, sources)
    .map((cover) => ({ cover, size: cover.reduce((sum, roots) => sum + roots.size, 0) }))
    .reduce((best, next) => (next.size < best.size ? next : best)).cover;
}

function covers(fleet: Fleet, request: CandidateRequest, sources: readonly Source[]): Cover[] {
  const lookUp = (index: TreeIndex, keys: Iterable<string>): Cover => [...keys].map((key) => index.rootsWith(key));
  const spreadBorrows = sources.some(({ slot, sharers }) => !slot.suffixed && sharers.size > 0);

  const bySlot = sources.flatMap(({ slot, rootUuid, sharers }) => {
    const { traits, aggregates } = slot.group;
    const ownTraits = slot.suffixed || !spreadBorrows ? traits.required : [];
    const ownProvider = [
      ...slot.demands.map(({ resourceClass }) => lookUp(fleet.byClass, [resourceClass])),
      ...ownTraits.map((anyOf) => lookUp(fleet.byTrait, anyOf)),
      ...aggregates.required.map((anyOf) => lookUp(fleet.byAggregate, anyOf)),
      ...(rootUuid ? [[new Set([rootUuid])]] : []),
    ];
    const borrowers = lookUp(fleet.byAggregate, sharers.keys());
    return ownProvider.map((cover) => cover.concat(borrowers));
  });
  return [...bySlot, ...request.rootTraits.required.map((anyOf) => lookUp(fleet.byTrait, anyOf))];
}
