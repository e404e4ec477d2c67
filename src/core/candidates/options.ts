// Which providers could fill each slot, before the slots' choices are weighed against one another.
import { entryOf } from '../../support/collections.ts';
import { hasAny, hasRequired, passes } from '../fleet/filters.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { isActive, type Tree, type TreeProvider } from '../fleet/tree.ts';
import { fits } from '../ledger/inventory.ts';
import type { Budget } from './budget.ts';
import type { Slot } from './slots.ts';

/** For each slot, by index, the providers that could fill it. */
export type Options = readonly (readonly TreeProvider[])[];

/** Where one slot's providers may come from. */
export interface Source {
  readonly slot: Slot;
  /** The root that in_tree asks for. For an unknown provider it is one that no tree has. */
  readonly rootUuid: string | undefined;
  /** The sharing providers that suit the slot, by the aggregate through which they share. */
  readonly sharers: ReadonlyMap<string, readonly TreeProvider[]>;
}

/** Gives a provider as it would be after choices that are not in the fleet yet. */
export type Overlay = (provider: TreeProvider) => TreeProvider;

export function sourceFor(fleet: Fleet, slot: Slot, budget: Budget, overlay?: Overlay): Source {
  const { inTree } = slot.group;
  const rootUuid = inTree && (fleet.providers.get(inTree)?.tree.root.uuid ?? inTree);
  const sharers = new Map<string, TreeProvider[]>();
  const source = { slot, rootUuid, sharers };
  // The unsuffixed group's in_tree names the anchor itself, so nothing is borrowed from another tree.
  if (!slot.suffixed && rootUuid) return source;
  for (const sharer of fleet.sharers(slot.demands[0]?.resourceClass)) {
    budget.spend(1);
    const provider = overlay?.(sharer) ?? sharer;
    if (!isActive(provider.tree) || !suits(source, provider)) continue;
    for (const aggregate of provider.aggregates) entryOf(sharers, aggregate, () => []).push(provider);
  }
  return source;
}

/**
 * On a host of one provider, a lone group that can borrow nothing is as one suffixed group: that provider must meet all of
 * it. Undefined for any other request.
 */
export function asOneSource(sources: readonly Source[]): Source | undefined {
  const [first] = sources;
  if (!first || sources.some(({ slot, sharers }) => slot.group !== first.slot.group || sharers.size > 0))
    return undefined;
  return { ...first, slot: { ...first.slot, suffixed: true, demands: sources.flatMap(({ slot }) => slot.demands) } };
}

/** The options for candidates anchored in one tree, or undefined if some slot has none. */
export function optionsIn(anchor: Tree, sources: readonly Source[], budget: Budget): Options | undefined {
  const options: (readonly TreeProvider[])[] = [];
  for (const source of sources) {
    const demand = source.slot.demands[0];
    const own = demand && anchor.byClass ? (anchor.byClass.get(demand.resourceClass) ?? []) : anchor.providers;
    budget.spend(own.length);
    let found = suitable(own, source, anchor);
    if (source.sharers.size > 0) found = [...found, ...borrowed(source, anchor, budget)];
    if (found.length === 0) return undefined;
    options.push(found);
  }
  return options;
}

/** Most often all of them are, and the tree's own list will do. */
function suitable(own: readonly TreeProvider[], source: Source, anchor: Tree): readonly TreeProvider[] {
  let found: TreeProvider[] | undefined;
  for (let index = 0; index < own.length; index++) {
    const provider = own[index]!;
    if (suits(source, provider) && suitsAnchored(source.slot, provider, anchor)) found?.push(provider);
    else found ??= own.slice(0, index);
  }
  return found ?? own;
}

function borrowed({ slot, sharers }: Source, anchor: Tree, budget: Budget): Set<TreeProvider> {
  const found = new Set<TreeProvider>();
  for (const { aggregates } of anchor.providers) {
    for (const aggregate of aggregates) {
      for (const provider of sharers.get(aggregate) ?? []) {
        budget.spend(1);
        if (provider.tree.root.uuid !== anchor.root.uuid && suitsAnchored(slot, provider, anchor)) found.add(provider);
      }
    }
  }
  return found;
}

/** The unsuffixed group's required traits are left out here: its providers meet them together. */
export function suits({ slot, rootUuid }: Source, provider: TreeProvider): boolean {
  for (const { resourceClass, amount } of slot.demands) {
    if (!fits(provider.inventories.get(resourceClass), amount)) return false;
  }
  if (rootUuid !== undefined && provider.tree.root.uuid !== rootUuid) return false;
  const { traits, aggregates } = slot.group;
  return slot.suffixed
    ? passes(provider.traits, traits) && passes(provider.aggregates, aggregates)
    : !hasAny(provider.traits, traits.forbidden) && !hasAny(provider.aggregates, aggregates.forbidden);
}

/**
 * For the unsuffixed group, a root's aggregates extend to its whole tree. A provider borrowed from
 * another tree must be in the required aggregates itself.
 */
function suitsAnchored({ suffixed, group }: Slot, provider: TreeProvider, anchor: Tree): boolean {
  if (suffixed) return true;
  const inherited = anchor.root.aggregates;
  if (hasAny(inherited, group.aggregates.forbidden)) return false;
  return (
    hasRequired(provider.aggregates, group.aggregates) ||
    (provider.tree === anchor && hasRequired(inherited, group.aggregates))
  );
}
