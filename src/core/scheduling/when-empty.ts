// Whether waiting could help a request that does not fit: with every consumer gone, and every host in service.
import { groupBy, unique, visiting } from '../../support/collections.ts';
import type { Tree } from '../fleet/tree.ts';
import { withUsed } from '../ledger/inventory.ts';
import { DISABLED_TRAIT, type Provider } from '../ledger/provider.ts';
import { RuleGroups } from '../policy/rule-groups.ts';
import { FleetDraft } from './fleet-draft.ts';
import type { HostRequest } from './host-request.ts';
import { type SolverSettings, solve } from './solver.ts';

/** A search that is cut short proves nothing, so it counts as a yes. The script is not asked. */
export function* fitsWhenEmpty(
  { fleet, policy }: FleetDraft,
  hostRequests: readonly HostRequest[],
  settings: SolverSettings,
): Generator<void, boolean> {
  const draft = new FleetDraft(fleet, { policy, groups: new RuleGroups() }, fleet.hostUse.emptied());
  const wanted = hostRequests.map((each) => ({ ...each, holds: undefined }));
  const needs = [...groupBy(wanted, ({ amounts }) => JSON.stringify(amounts)).values()].map(([{ amounts }]) =>
    Object.entries(amounts).flatMap(([name, amount]) =>
      fleet.sharers(name).length > 0 ? [] : { amount, ...draft.table.column(name) },
    ),
  );
  const hosts = draft.table.hosts.filter((_, position) =>
    needs.some((need) => need.every(({ capacity, amount }) => capacity[position]! >= amount)),
  );
  const empty = (host: Tree): void => draft.putHost(host.providers.map(emptied));
  yield* visiting(unique(fleet.sharers(undefined).map(({ tree }) => tree)), empty);
  // A caller that polls asks this often, and a few empty hosts nearly always settle it.
  const few = 4 * wanted.length;
  for (const some of [hosts.slice(0, few), hosts.slice(few)]) {
    yield* visiting(some, empty);
    const isLast = some.at(-1) === hosts.at(-1);
    const solution = yield* solve(draft, wanted, {
      ...settings,
      growth: settings.growth?.later(),
      shortlistSize: 1,
      ...(!isLast && { backtrackingSteps: 0 }),
    });
    if (!('outcome' in solution)) return true;
    if (isLast) return solution.outcome === 'gave_up';
  }
  return false;
}

function emptied(provider: Provider): Provider {
  const inventories = new Map([...provider.inventories].map(([name, inventory]) => [name, withUsed(inventory, 0)]));
  return {
    ...provider,
    inventories,
    state: 'active',
    traits: new Set([...provider.traits].filter((name) => name !== DISABLED_TRAIT)),
  };
}
