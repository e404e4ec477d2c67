// Capacity, use and free, summed over providers.
import type { UsageRow } from '../../api/schemas.ts';
import { entryOf, groupBy } from '../../support/collections.ts';
import { labelIn } from '../../support/labels.ts';
import { capacityOf, freeIn } from '../ledger/inventory.ts';
import { sumUsage } from '../ledger/project-usage.ts';
import type { Provider } from '../ledger/provider.ts';
import { type Grouping, labelGroup, type Subject } from '../usage/grouping.ts';
import type { Fleet } from './fleet.ts';
import { offeredIn, roomOf } from './room.ts';
import type { Tree, TreeProvider } from './tree.ts';

/** `free` is summed by inventory, so one that is over capacity does not hide another's room. */
export interface Figures {
  capacity: number;
  used: number;
  free: number;
}

export function figuresOf(providers: Iterable<Provider>): Record<string, Figures> {
  const byClass: Record<string, Figures> = {};
  for (const { inventories } of providers) {
    for (const [name, inventory] of inventories) {
      const figures = (byClass[name] ??= { capacity: 0, used: 0, free: 0 });
      figures.capacity += capacityOf(inventory);
      figures.used += inventory.used;
      figures.free += freeIn(inventory);
    }
  }
  return byClass;
}

export function isOverCapacity(providers: readonly Provider[]): boolean {
  return providers.some(({ inventories }) => [...inventories.values()].some((each) => each.used > capacityOf(each)));
}

/** For every grouping but by consumers' labels, which the fleet in memory does not have. */
export function usageBy(fleet: Fleet, subject: Subject): UsageRow[] {
  const { grouping, projectId, resourceClass } = subject;
  const isHeld = grouping.by === 'project' || projectId !== undefined;
  const rows = isHeld ? projectRows(fleet, subject) : providerRows(fleet, grouping);
  return rows.filter((row) => resourceClass === undefined || row.resource_class === resourceClass);
}

/** For a group of consumers, which has no capacity. */
export function heldRow(group: string, resourceClass: string, used: number): UsageRow {
  return {
    group,
    resource_class: resourceClass,
    capacity: null,
    used,
    free: null,
    available: null,
    out_of_service: null,
  };
}

function projectRows({ usage }: Fleet, { grouping, projectId }: Subject): UsageRow[] {
  return (projectId === undefined ? usage.projectIds() : [projectId]).flatMap((id) =>
    [...sumUsage(usage.of(id)).resources].map(([name, used]) =>
      heldRow(grouping.by === 'class' ? name : id, name, used),
    ),
  );
}

function providerRows(fleet: Fleet, grouping: Grouping): UsageRow[] {
  const groups =
    grouping.by === 'aggregate'
      ? aggregateMembers(fleet.trees.values())
      : groupBy(fleet.providers.values(), ({ tree }) => groupOf(tree, grouping));
  const isOffered = offeredIn(fleet);
  return [...groups].flatMap(([group, providers]) =>
    Object.entries(roomOf(providers, isOffered)).map(([name, figures]) => ({
      group: group ?? name,
      resource_class: name,
      ...figures,
    })),
  );
}

/** Undefined when each class is a group of its own. */
function groupOf({ root }: Tree, { by, key }: Grouping): string | undefined {
  if (by === 'label') return labelGroup(key, labelIn(root.labels, key));
  return by === 'host' ? root.name : undefined;
}

/** A root's aggregates count for its whole tree, as they do in a candidate search. */
function aggregateMembers(trees: Iterable<Tree>): Map<string, TreeProvider[]> {
  const members = new Map<string, TreeProvider[]>();
  for (const { root, providers } of trees) {
    for (const provider of providers) {
      for (const uuid of new Set([...root.aggregates, ...provider.aggregates]))
        entryOf(members, uuid, () => []).push(provider);
    }
  }
  return members;
}
