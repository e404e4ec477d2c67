// Counting arguments that rule a tree out at once, where backtracking would try every order of 9 into 8.
import { groupBy } from '../model/collections.ts';
import { roomIn } from '../model/inventory.ts';
import type { TreeProvider } from '../model/tree.ts';
import type { Budget } from './budget.ts';
import type { Options } from './options.ts';
import type { Slot } from './slots.ts';

/** Slots that compete, and whether a pool of providers is large enough for all of them. */
export interface Rivalry {
  readonly slots: readonly Slot[];
  readonly isServedBy: (pool: ReadonlySet<TreeProvider>) => boolean;
}

export function rivalriesOf(slots: readonly Slot[], isolate: boolean): Rivalry[] {
  const kinds = [...groupBy(slots, ({ kind }) => kind).values()];
  return [slots, ...kinds.filter((alike) => alike.length < slots.length)].flatMap((scope) => {
    const wants = scope.flatMap((slot) => slot.contested.map((demand) => ({ slot, ...demand })));
    const rivalries = [...groupBy(wants, ({ resourceClass }) => resourceClass)].map(([resourceClass, rivals]) =>
      forRoom(
        rivals.map(({ slot }) => slot),
        resourceClass,
        rivals.map(({ amount }) => amount),
      ),
    );
    if (isolate) {
      for (const rivals of [scope, ...rivalries.map((rivalry) => rivalry.slots)]) rivalries.push(forProviders(rivals));
    }
    return rivalries.filter((rivalry) => rivalry.slots.length > 1);
  });
}

export function allAreServed(rivalries: readonly Rivalry[], options: Options, budget: Budget): boolean {
  return rivalries.every(({ slots, isServedBy }) => {
    const pooled = slots.flatMap(({ index }) => options[index]!);
    budget.spend(pooled.length);
    return isServedBy(new Set(pooled));
  });
}

function forProviders(scope: readonly Slot[]): Rivalry {
  const slots = scope.filter(({ suffixed }) => suffixed);
  return { slots, isServedBy: (pool) => pool.size >= slots.length };
}

function forRoom(slots: readonly Slot[], resourceClass: string, amounts: readonly number[]): Rivalry {
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  const smallest = Math.min(...amounts);
  const isServedBy = (pool: ReadonlySet<TreeProvider>): boolean => {
    let [room, places] = [0, 0];
    for (const { inventories } of pool) {
      const own = roomIn(inventories.get(resourceClass)!);
      room += own;
      places += Math.floor(own / smallest);
    }
    return room >= total && places >= slots.length;
  };
  return { slots, isServedBy };
}
