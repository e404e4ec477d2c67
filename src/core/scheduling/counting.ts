// Counting arguments that prove a group cannot be placed, where backtracking would try every order of the hosts.
import { groupBy, type NonEmpty, unique } from '../../support/collections.ts';
import type { Budget } from '../candidates/budget.ts';
import type { Tree } from '../fleet/tree.ts';
import { groupsOf } from '../policy/policy.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { kindOf, type HostRequest } from './host-request.ts';
import { Ranking } from './ranking.ts';
import { domainOf } from './rule-constraints.ts';

/** Consumers that are alike, and the hosts that any one of them could take if it came alone. */
interface Kind {
  readonly hostRequests: Readonly<NonEmpty<HostRequest>>;
  readonly hosts: readonly Tree[];
}

/** Each choice only takes hosts away from the later ones, so what is short now stays short. */
export function* isHopeless(
  draft: FleetDraft,
  hostRequests: readonly HostRequest[],
  budget: Budget,
): Generator<void, boolean> {
  const kinds: Kind[] = [];
  for (const alike of groupBy(hostRequests, (hostRequest) => kindOf(draft.policy, hostRequest)).values()) {
    const options = yield* new Ranking(draft, alike[0], budget, undefined).best(Infinity);
    const kind = { hostRequests: alike, hosts: options.map(({ host }) => host) };
    if (roomFor(draft, kind) < alike.length) return true;
    kinds.push(kind);
  }
  return lacksTotal(draft, kinds) || lacksDomains(draft, kinds);
}

function roomFor(draft: FleetDraft, { hostRequests, hosts }: Kind): number {
  const {
    amounts,
    subject: { projectId },
    holds,
  } = hostRequests[0];
  const limits = (holds ? undefined : draft.fleet.hostUse.limits.get(projectId)) ?? {};
  const allowedOn = (host: Tree, name: string): number =>
    name in limits ? limits[name]! - draft.useOn(host, projectId, name) : Infinity;
  const classes = ownClasses(draft, hostRequests);
  const roomOn = (host: Tree): number =>
    Math.min(
      ...classes.map((name) => Math.floor(Math.min(freeOn(draft, host, name), allowedOn(host, name)) / amounts[name]!)),
    );
  return hosts.reduce((sum, host) => sum + roomOn(host), 0);
}

function lacksTotal(draft: FleetDraft, kinds: readonly Kind[]): boolean {
  const [hostRequests, hosts] = [
    kinds.flatMap((kind) => kind.hostRequests),
    unique(kinds.flatMap((kind) => kind.hosts)),
  ];
  return ownClasses(draft, hostRequests).some(
    (name) =>
      hostRequests.reduce((sum, { amounts }) => sum + (amounts[name] ?? 0), 0) >
      hosts.reduce((sum, host) => sum + freeOn(draft, host, name), 0),
  );
}

function lacksDomains({ policy }: FleetDraft, kinds: readonly Kind[]): boolean {
  const memberships = kinds.flatMap((kind) =>
    groupsOf(policy, kind.hostRequests[0].subject)
      .filter(({ rule }) => rule.kind === 'apart' && rule.strict)
      .map((group) => ({ ...group, ...kind })),
  );
  return [...groupBy(memberships, ({ key }) => key).values()].some((members) => {
    const domains = new Set(members.flatMap(({ rule, hosts }) => hosts.map((host) => domainOf(host, rule.across))));
    return (
      domains.size * members[0].rule.maxPerPlace <
      members.reduce((sum, { hostRequests }) => sum + hostRequests.length, 0)
    );
  });
}

/** The classes asked for that no host could borrow. */
function ownClasses({ fleet }: FleetDraft, hostRequests: readonly HostRequest[]): string[] {
  return unique(hostRequests.flatMap(({ amounts }) => Object.keys(amounts))).filter(
    (name) => fleet.sharers(name).length === 0,
  );
}

function freeOn({ table }: FleetDraft, { root }: Tree, resourceClass: string): number {
  return table.column(resourceClass).free[table.positionOf(root.uuid)!]!;
}
