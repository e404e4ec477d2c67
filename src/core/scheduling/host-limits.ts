// A project's limits per host, as a choice of hosts keeps them.
import { type Gate, is } from '../candidates/stages.ts';
import { named } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import { amountsOf } from '../ledger/consumer.ts';
import type { Excess } from '../ledger/quota.ts';
import { FleetDraft } from './fleet-draft.ts';
import type { HostRequest } from './host-request.ts';
import { classesOf } from './host-table.ts';

/** The first limit that a consumer would pass on a host. A class that the host would borrow is not on it. */
export function hostExcess(
  draft: FleetDraft,
  { subject, amounts, holds }: HostRequest,
  host: Tree,
): Excess | undefined {
  const { projectId } = subject;
  for (const [name, limit] of Object.entries(draft.fleet.hostUse.limits.get(projectId) ?? {})) {
    const own = amountsOf(holds ?? [])[name] ?? 0;
    const requested = (amounts[name] ?? 0) - own;
    if (requested <= 0 || !classesOf(host).has(name)) continue;
    const used = draft.useOn(host, projectId, name) + own;
    if (used + requested > limit)
      return { project_id: projectId, resource_class: name, limit, used, requested, host: named(host) };
  }
  return undefined;
}

export function limitGates(draft: FleetDraft, hostRequest: HostRequest): Gate[] {
  const { projectId } = hostRequest.subject;
  if (hostRequest.ignoresLimits || !draft.fleet.hostUse.limits.has(projectId)) return [];
  const reason = is(`at the limit per host of project ${projectId}`);
  return [{ constraint: 'limits_per_host', reason, admits: (host) => !hostExcess(draft, hostRequest, host) }];
}
