// A request as the search sees it: a list of slots, each of which takes one provider.
import { groupBy, unique } from '../../support/collections.ts';
import { allocationsOf, holdingsOf, type Allocation } from '../ledger/consumer.ts';
import type { CandidateRequest, RequestGroup } from './request.ts';

export interface Demand {
  readonly resourceClass: string;
  readonly amount: number;
}

export interface Slot {
  readonly index: number;
  readonly group: RequestGroup;
  readonly suffixed: boolean;
  readonly demands: readonly Demand[];
  /** The demands for classes that another slot wants too. */
  readonly contested: readonly Demand[];
  /** Slots of one kind are interchangeable: swapping their providers turns a candidate into a candidate. */
  readonly kind: number;
  /** The same_subtree sets that the slot is in, as slot indexes. */
  readonly subtrees: readonly (readonly number[])[];
}

/** The unsuffixed group comes first, with a slot for each class. Every other group has one slot. */
export function slotsOf(request: CandidateRequest): Slot[] {
  const parts = request.groups
    .toSorted((a, b) => Number(a.suffix !== '') - Number(b.suffix !== ''))
    .flatMap((group) => {
      const demands = [...group.resources].map(([resourceClass, amount]) => ({ resourceClass, amount }));
      return group.suffix === '' ? demands.map((demand) => ({ group, demands: [demand] })) : [{ group, demands }];
    });
  const byClass = groupBy(
    parts.flatMap(({ demands }) => demands).filter(({ amount }) => amount > 0),
    ({ resourceClass }) => resourceClass,
  );
  const indexOf = new Map(parts.map(({ group }, index) => [group.suffix, index]));
  const allSubtrees = request.sameSubtree.map((suffixes) =>
    unique(suffixes).flatMap((suffix) => indexOf.get(suffix) ?? []),
  );

  const descriptions: string[] = [];
  return parts.map(({ group, demands }, index) => {
    const suffixed = group.suffix !== '';
    const memberships = allSubtrees.map((members) => members.includes(index));
    const description = suffixed
      ? JSON.stringify([demands, group.traits, group.aggregates, group.inTree, memberships])
      : String(index);
    descriptions.push(description);
    return {
      index,
      group,
      suffixed,
      demands,
      contested: demands.filter(({ resourceClass, amount }) => amount > 0 && byClass.get(resourceClass)!.length > 1),
      kind: descriptions.indexOf(description),
      subtrees: allSubtrees.filter((_, position) => memberships[position]),
    };
  });
}

/** What a candidate would hold, with the slots that share a provider and a class added up. */
export function allocationsIn(slots: readonly Slot[], candidate: readonly { uuid: string }[]): Allocation[] {
  const parts = slots.flatMap(({ index, demands }) =>
    demands.map((demand) => ({ provider: candidate[index]!.uuid, ...demand })),
  );
  return allocationsOf(holdingsOf(parts));
}
