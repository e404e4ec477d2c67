// By how much a host of the right kind falls short.
import type { Shortage } from '../../api/schemas.ts';
import { groupBy, unique } from '../../support/collections.ts';
import type { TreeProvider } from '../fleet/tree.ts';
import { describeUnits, fits, freeIn, type Inventory } from '../ledger/inventory.ts';
import type { Options } from './options.ts';
import type { Slot } from './slots.ts';

interface Want {
  readonly amount: number;
  readonly providers: readonly TreeProvider[];
}

/** `options` are the providers that pass each slot's filters, however full they are. */
export function shortagesIn(slots: readonly Slot[], options: Options): Shortage[] {
  const wants = slots.flatMap(({ index, demands }) =>
    demands.map((demand) => ({ ...demand, providers: options[index] ?? [] })),
  );
  return [...groupBy(wants, ({ resourceClass }) => resourceClass)].flatMap(
    ([name, own]) => shortageOf(name, own) ?? [],
  );
}

function shortageOf(name: string, wants: readonly Want[]): Shortage | undefined {
  const inventoryOf = (provider: TreeProvider): Inventory => provider.inventories.get(name)!;
  const needed = wants.reduce((sum, { amount }) => sum + amount, 0);
  const free = unique(wants.flatMap(({ providers }) => providers)).reduce(
    (sum, each) => sum + freeIn(inventoryOf(each)),
    0,
  );
  if (wants.length > 1 && free < needed)
    return { resource_class: name, needed, free, provider: null, unit_rules: null };

  const unmet = wants.find(({ amount, providers }) => !providers.some((each) => fits(inventoryOf(each), amount)));
  if (!unmet) return undefined;
  const roomiest = unmet.providers.reduce((best, each) =>
    freeIn(inventoryOf(each)) > freeIn(inventoryOf(best)) ? each : best,
  );
  const inventory = inventoryOf(roomiest);
  return {
    resource_class: name,
    needed: unmet.amount,
    free: freeIn(inventory),
    provider: { uuid: roomiest.uuid, name: roomiest.name },
    unit_rules: freeIn(inventory) >= unmet.amount ? describeUnits(inventory) : null,
  };
}

export function describeShortage({ needed, free, unit_rules: rules }: Shortage): string {
  return rules ? `${free} free, but ${needed} breaks its unit rules (${rules})` : `${free} free of ${needed} needed`;
}

/** 0 for a host that has the room, up to 1 for each class that it has none of. */
export function distanceOf(shortages: readonly Shortage[]): number {
  return shortages.reduce((sum, { needed, free }) => sum + Math.max(0, needed - free) / needed, 0);
}
