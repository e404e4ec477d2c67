// Which providers a guest's amounts are recorded on. They are facts, so they are recorded whether or not they fit.
import { addTo } from '../../support/collections.ts';
import { suppliersOf } from '../fleet/hosts.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Tree, TreeProvider } from '../fleet/tree.ts';
import { amountsOf, type Allocation, type Amounts } from '../ledger/consumer.ts';
import { freeIn } from '../ledger/inventory.ts';
import { Refusal } from '../ledger/refusal.ts';

export class Allocator {
  readonly #fleet: Fleet;
  /** What earlier guests of the same view were given, by provider and class. */
  readonly #given = new Map<string, number>();

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
  }

  /** A class that it holds in the right amount, within reach of its host, stays where it is. */
  allocate(home: Tree, resources: Amounts, held: readonly Allocation[]): Allocation[] {
    return Object.entries(resources).flatMap(([resourceClass, amount]) => {
      const choices = suppliersOf(this.#fleet, home, resourceClass);
      const own = held.filter((each) => each.resourceClass === resourceClass);
      const isInReach = ({ provider }: Allocation): boolean =>
        choices.some((suppliers) => suppliers.some(({ uuid }) => uuid === provider));
      if (amountsOf(own)[resourceClass] === amount && own.every(isInReach)) return own;
      const suppliers = choices.find(({ length }) => length > 0);
      if (!suppliers) throw new Refusal(400, `${home.root.name} has no inventory of ${resourceClass}.`);
      return this.#spread(suppliers, resourceClass, amount);
    });
  }

  /** A view does not say which of several devices a guest has, so it gets the freest. The last takes any excess. */
  #spread(suppliers: readonly TreeProvider[], resourceClass: string, total: number): Allocation[] {
    const room = suppliers.map(({ uuid: provider, inventories }) => {
      const [inventory, key] = [inventories.get(resourceClass), `${provider} ${resourceClass}`];
      return { provider, key, free: (inventory ? freeIn(inventory) : 0) - (this.#given.get(key) ?? 0) };
    });
    let left = total;
    return room
      .toSorted((a, b) => b.free - a.free)
      .flatMap(({ provider, key, free }, index) => {
        const amount = index === room.length - 1 ? left : Math.min(left, Math.max(0, free));
        left -= amount;
        addTo(this.#given, key, amount);
        return amount > 0 ? { provider, resourceClass, amount } : [];
      });
  }
}
