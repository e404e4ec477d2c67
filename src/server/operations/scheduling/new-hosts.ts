// The hosts that placements start from templates.
import { named } from '../../../core/fleet/hosts.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { stepHost } from '../../../core/plans/actions.ts';
import type { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import type { Choice } from '../../../core/scheduling/solver.ts';
import { hostsStartedBy } from '../../../core/scheduling/solver.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type AuthoredChanges } from '../../store/journal/journal.ts';
import { insertPlan } from '../../store/plans/plans.ts';
import { insertSteps } from '../../store/plans/steps.ts';
import { insertProviders } from '../../store/providers/provider-batches.ts';
import { deleteProviders } from '../../store/providers/providers.ts';
import { creationEntry } from '../providers/providers.ts';

/** They are written first, so that claims on them are locked and checked like any others. */
export async function addNewHosts(transaction: Transaction, choices: readonly Choice[]): Promise<Tree[]> {
  const hosts = hostsStartedBy(choices);
  if (hosts.length > 0)
    await insertProviders(
      transaction,
      hosts.flatMap(({ providers }) => providers),
    );
  return hosts;
}

/** Queues the start of each that got a claim, and takes the others back before anybody has seen them. */
export async function keepNewHosts(
  transaction: Transaction,
  { fleet }: FleetDraft,
  hosts: readonly Tree[],
  accepted: readonly AuthoredChanges[],
): Promise<void> {
  for (const host of hosts) {
    const uuids = host.providers.map(({ uuid }) => uuid);
    const { author } =
      accepted.find(({ changes }) =>
        changes.some(({ after }) => after?.allocations.some(({ provider }) => uuids.includes(provider))),
      ) ?? {};
    if (!author) {
      deleteProviders(transaction, uuids);
      continue;
    }
    record(
      transaction,
      host.providers.map((provider) => creationEntry(author, provider)),
    );
    const outline = { hosts: [named(host)], blockers: [], imbalance: null, notes: [] };
    const plan = await insertPlan(transaction, {
      goal: 'grow',
      actor: author.actor,
      request: {},
      outline,
      isStarted: true,
    });
    const timeoutSeconds = fleet.templates.find(({ name }) => name === host.root.template)?.start_timeout_seconds;
    const action = { kind: 'start_host', host: stepHost(host) } as const;
    insertSteps(transaction, plan, 'pending', [{ action, wave: 0, note: null, timeoutSeconds }]);
  }
}
