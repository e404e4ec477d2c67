// A project's limits per host, as a choice of hosts keeps them.
import { type Gate, is } from '../candidates/stages.ts';
import { figuresOf } from '../fleet/capacity.ts';
import { named, hostOf } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import { amountsOf, type Allocation } from '../ledger/consumer.ts';
import type { Excess } from '../ledger/quota.ts';
import { FleetDraft } from './fleet-draft.ts';
import type { HostRequest } from './host-request.ts';

/** The first limit that a consumer would pass on a host. What it borrows, or would have to, is not on that host. */
export function hostExcess(
  draft: FleetDraft,
  { subject, amounts, holds = [], shares = [] }: HostRequest,
  host: Tree,
): Excess | undefined {
  const { projectId } = subject;
  const isBorrowed = ({ provider }: Allocation): boolean => !hostOf(draft.fleet, provider);
  for (const [name, limit] of Object.entries(draft.fleet.hostUse.limits.get(projectId) ?? {})) {
    const [wanted = 0, own = 0] = [amounts[name], amountsOf(holds.filter((each) => !isBorrowed(each)))[name]];
    const borrows =
      [...holds, ...shares].some((each) => each.resourceClass === name && isBorrowed(each)) ||
      (draft.fleet.sharers(name).length > 0 && wanted > (figuresOf(host.providers)[name]?.free ?? 0));
    if (wanted <= own || borrows) continue;
    const used = draft.useOn(host, projectId, name) + own;
    if (used + wanted - own > limit)
      return { project_id: projectId, resource_class: name, limit, used, requested: wanted - own, host: named(host) };
  }
  return undefined;
}

export function limitGates(draft: FleetDraft, hostRequest: HostRequest): Gate[] {
  const { projectId } = hostRequest.subject;
  if (hostRequest.ignoresLimits || !draft.fleet.hostUse.limits.has(projectId)) return [];
  const reason = is(`at the limit per host of project ${projectId}`);
  return [{ constraint: 'limits_per_host', reason, admits: (host) => !hostExcess(draft, hostRequest, host) }];
}
