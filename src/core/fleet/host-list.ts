import { filtering } from '../../support/collections.ts';
import { compareText, excerpt } from '../../support/text.ts';
import { hostMeets, type Criteria } from '../labels/criteria.ts';
import { Refusal } from '../ledger/refusal.ts';
import { figuresOf, isOverCapacity } from './capacity.ts';
import type { Fleet } from './fleet.ts';
import type { Listing, Ordering, Place } from './ordering.ts';
import type { Tree } from './tree.ts';

export function hostsMeeting(fleet: Fleet, criteria: Criteria): Generator<void, Tree[]> {
  return filtering([...fleet.trees.values()], (tree) => hostMeets(criteria, tree));
}

export function* listHosts(
  fleet: Fleet,
  criteria: Criteria,
  { sort, descending, after }: Ordering,
): Generator<void, Listing<Tree>> {
  const valueOf = sortValue(fleet, sort);
  const compare = (a: Place, b: Place): number =>
    // Hosts without the class come last in either order.
    Number(a.value === null) - Number(b.value === null) ||
    (descending ? -1 : 1) * (compareValues(a.value, b.value) || compareText(a.name, b.name));
  const trees = yield* hostsMeeting(fleet, criteria);
  const entries = trees
    .map((tree) => ({ item: tree, place: { value: valueOf(tree), name: tree.root.name } }))
    .filter(({ place }) => !after || compare(place, after) > 0)
    .toSorted((a, b) => compare(a.place, b.place));
  return { entries, total: trees.length };
}

function sortValue({ vocabulary }: Fleet, sort: string): (tree: Tree) => Place['value'] {
  if (sort === 'name') return () => null;
  if (sort === 'state') return ({ root }) => root.state;
  if (sort === 'fullest') return fullnessOf;
  if (!vocabulary.resource_class.has(sort)) {
    throw new Refusal(
      400,
      `Hosts cannot be sorted by '${excerpt(sort)}'. Use name, state, fullest or a resource class.`,
    );
  }
  return ({ providers }) => {
    const figures = figuresOf(providers)[sort];
    // With no capacity, it has no room: it counts as full.
    return figures ? (figures.capacity > 0 ? figures.used / figures.capacity : 1) : null;
  };
}

/** One child may be over capacity while the host's sum is not, so such a host gets a whole share more. */
function fullnessOf({ providers }: Tree): number {
  const shares = Object.values(figuresOf(providers)).map(({ used, capacity }) => used / Math.max(1, capacity));
  return Math.max(0, ...shares) + Number(isOverCapacity(providers));
}

function compareValues(a: Place['value'], b: Place['value']): number {
  return typeof a === 'string' && typeof b === 'string' ? compareText(a, b) : Number(a) - Number(b);
}
