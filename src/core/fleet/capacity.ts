// Capacity, use and free, summed over providers.
import type { UsageRow } from '../../api/schemas.ts';
import { entryOf, groupBy } from '../../support/collections.ts';
import { labelIn } from '../../support/labels.ts';
import { compareText } from '../../support/text.ts';
import { capacityOf, freeIn } from '../ledger/inventory.ts';
import { sumUsage } from '../ledger/project-usage.ts';
import type { Provider } from '../ledger/provider.ts';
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

export function usageBy(fleet: Fleet, grouping: string): UsageRow[] {
  const rows = grouping === 'project' ? projectRows(fleet) : providerRows(fleet, grouping);
  return rows.toSorted((a, b) => compareText(a.group, b.group) || compareText(a.resource_class, b.resource_class));
}

function projectRows({ usage }: Fleet): UsageRow[] {
  return usage.projectIds().flatMap((group) =>
    [...sumUsage(usage.of(group)).resources].map(([name, used]) => ({
      group,
      resource_class: name,
      capacity: null,
      used,
      free: null,
      available: null,
      out_of_service: null,
    })),
  );
}

function providerRows(fleet: Fleet, grouping: string): UsageRow[] {
  const groups =
    grouping === 'aggregate'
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
function groupOf({ root }: Tree, grouping: string): string | undefined {
  if (grouping === 'class') return undefined;
  if (grouping === 'host') return root.name;
  const key = grouping.slice('label:'.length);
  const value = labelIn(root.labels, key);
  if (value === undefined) return `(no ${key})`;
  // Any text can be a value, so one that could pass for another group is quoted.
  return /^($|[("])/.test(value) ? JSON.stringify(value) : value;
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
