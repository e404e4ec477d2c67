// Counting arguments that rule a tree out at once, where backtracking would try every order of 9 into 8.
import { groupBy } from '../../support/collections.ts';
import type { TreeProvider } from '../fleet/tree.ts';
import { roomIn } from '../ledger/inventory.ts';
import type { Budget } from './budget.ts';
import type { Options } from './options.ts';
import type { Slot } from './slots.ts';

/** Slots that compete, and whether a pool of providers is large enough for all of them. */
export interface Contention {
  readonly slots: readonly Slot[];
  readonly isServedBy: (pool: ReadonlySet<TreeProvider>) => boolean;
}

export function contentionsAmong(slots: readonly Slot[], isolate: boolean): Contention[] {
  const kinds = [...groupBy(slots, ({ kind }) => kind).values()];
  return [slots, ...kinds.filter((alike) => alike.length < slots.length)].flatMap((scope) => {
    const wants = scope.flatMap((slot) => slot.contested.map((demand) => ({ slot, ...demand })));
    const contentions = [...groupBy(wants, ({ resourceClass }) => resourceClass)].map(([resourceClass, contenders]) =>
      forRoom(
        contenders.map(({ slot }) => slot),
        resourceClass,
        contenders.map(({ amount }) => amount),
      ),
    );
    if (isolate) {
      for (const contenders of [scope, ...contentions.map((contention) => contention.slots)])
        contentions.push(forProviders(contenders));
    }
    return contentions.filter((contention) => contention.slots.length > 1);
  });
}

export function allAreServed(contentions: readonly Contention[], options: Options, budget: Budget): boolean {
  return contentions.every(({ slots, isServedBy }) => {
    const pooled = slots.flatMap(({ index }) => options[index] ?? []);
    budget.spend(pooled.length);
    return isServedBy(new Set(pooled));
  });
}

function forProviders(scope: readonly Slot[]): Contention {
  const slots = scope.filter(({ suffixed }) => suffixed);
  return { slots, isServedBy: (pool) => pool.size >= slots.length };
}

function forRoom(slots: readonly Slot[], resourceClass: string, amounts: readonly number[]): Contention {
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
