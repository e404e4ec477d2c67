// Refuses an apply that would remove what a consumer holds.
import type { FleetChanges } from '../../../core/fleet-file/changes.ts';
import { conflictIn, inventoryField } from '../../../core/fleet-file/checks.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { lacking } from '../../../core/ledger/provider-comparison.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import type { Blockers } from '../../../core/ledger/refusals.ts';
import { firstFew, plural } from '../../../support/text.ts';
import { readBlockingHolders } from '../../store/claims/consumers.ts';
import type { Queryable } from '../../store/connection/session.ts';
import { sumAllocations } from '../../store/providers/inventories.ts';

export async function checkNotHeld(source: Queryable, { hosts, removed }: FleetChanges): Promise<void> {
  await checkHosts(source, removed);
  await checkClasses(source, hosts);
}

async function checkHosts(source: Queryable, removed: readonly Tree[]): Promise<void> {
  const uuids = removed.flatMap(({ providers }) => providers.map(({ uuid }) => uuid));
  const held = new Set((await sumAllocations(source, uuids)).map(({ provider }) => provider));
  if (held.size === 0) return;
  const names = removed
    .filter(({ providers }) => providers.some(({ uuid }) => held.has(uuid)))
    .map(({ root }) => root.name);
  const holders = await readBlockingHolders(source, [...held]);
  throw new Refusal(409, `${firstFew(names)} cannot be pruned: ${describeHolders(holders)}`, 'berth.host_in_use');
}

async function checkClasses(source: Queryable, hosts: FleetChanges['hosts']): Promise<void> {
  const losing = new Map(
    hosts
      .flatMap(({ providers }) => providers)
      .filter(({ before, after }) => before && lacking(after.inventories, before.inventories).length > 0)
      .map((change) => [change.after.uuid, change]),
  );
  for (const { provider, resourceClass } of await sumAllocations(source, [...losing.keys()])) {
    const { declared, after } = losing.get(provider)!;
    if (after.inventories.has(resourceClass)) continue;
    const holders = await readBlockingHolders(source, [provider], [resourceClass]);
    const problem = `it cannot be removed from ${after.name}: ${describeHolders(holders)}`;
    throw conflictIn(inventoryField(declared, resourceClass), problem, 'berth.inventory_in_use');
  }
}

function describeHolders({ first, count }: Blockers): string {
  const who = `${plural(count, 'consumer holds', 'consumers hold')} resources there: ${firstFew(first, count)}`;
  return `${who}. Move or release them first. Nothing was changed.`;
}
