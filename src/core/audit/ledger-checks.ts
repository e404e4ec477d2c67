// The checks that need no owners.
import type { Breach } from '../../api/schemas.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { capacityOf, describeUnits, isOverCapacity, obeysUnits, withUsed } from '../ledger/inventory.ts';
import type { Provider } from '../ledger/provider.ts';
import { about, type Finding } from './findings.ts';

/** `sums` are the provider's allocations, added up by class. */
export function checkInventories(provider: Provider, sums: ReadonlyMap<string, number> | undefined): Finding[] {
  const findings: Finding[] = [];
  for (const [name, inventory] of provider.inventories) {
    const [used, capacity] = [sums?.get(name) ?? 0, capacityOf(inventory)];
    const where = { ...about(null, provider), resource_class: name };
    if (used !== inventory.used) {
      findings.push({
        kind: 'counter_drift',
        ...where,
        action: 'recount',
        detail: `The ${name} counter says ${inventory.used}, but the allocations add up to ${used}.`,
        next_step: 'Repair counts it again.',
        figures: { counter: inventory.used, sum: used },
      });
    }
    if (isOverCapacity(withUsed(inventory, used))) {
      findings.push({
        kind: 'over_capacity',
        ...where,
        action: 'none',
        detail: `${name} is over capacity by ${used - capacity}: used ${used}, capacity ${capacity}.`,
        next_step: 'Move work off it, or raise its total or allocation ratio.',
        figures: { used, capacity },
      });
    }
  }
  return findings;
}

export function checkUnits(fleet: Fleet, consumer: Consumer): Finding[] {
  const findings: Finding[] = [];
  for (const { provider: uuid, resourceClass, amount } of consumer.allocations) {
    const provider = fleet.providers.get(uuid);
    const inventory = provider?.inventories.get(resourceClass);
    if (!inventory || obeysUnits(inventory, amount)) continue;
    const { min_unit, max_unit, step_size } = inventory;
    findings.push({
      kind: 'unit_violation',
      ...about(consumer.uuid, provider),
      resource_class: resourceClass,
      action: 'none',
      detail: `It holds ${resourceClass} ${amount}, which breaks the unit rules: ${describeUnits(inventory)}.`,
      next_step: 'Resize it, or widen the rules. Until then it cannot be claimed again as it is.',
      figures: { amount, min_unit, max_unit, step_size },
    });
  }
  return findings;
}

export function breachFinding({ rule, consumer, host, detail }: Breach): Finding {
  const next = 'A rebalance moves it, if there is room.';
  return { kind: 'rule_breach', ...about(consumer, host), action: 'none', rule, detail, next_step: next };
}
