// Which consumers may be moved, as what, and with whom.
import type { Blocker } from '../../api/schemas.ts';
import { entryOf } from '../../support/collections.ts';
import { labelIn, MOVE_LABEL, MOVE_REASON_LABEL } from '../../support/labels.ts';
import { namesUsedBy } from '../candidates/request.ts';
import { Fleet } from '../fleet/fleet.ts';
import { homesOf, named, sharesAt } from '../fleet/hosts.ts';
import { isActive, isDown, type Tree } from '../fleet/tree.ts';
import type { Consumer, RequestDocument } from '../ledger/consumer.ts';
import type { Allocation } from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import { isSharing } from '../ledger/provider.ts';
import { isMigration, migrationOf, standsFor } from '../ledger/stand-ins.ts';
import { placementOf, sameResources } from '../ledger/stored-request.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { hostRequestFor, type HostRequest } from '../scheduling/host-request.ts';
import type { Reason } from '../scheduling/script-contract.ts';

export interface Mover {
  readonly consumer: Consumer;
  readonly home: Tree;
  readonly hostRequest: HostRequest;
}

export interface MoveTerms {
  readonly assumeSameResources: boolean;
  /** Only a recovery takes consumers off a host that is down. */
  readonly isRecovery: boolean;
  readonly reason: Reason;
  readonly avoids?: HostRequest['avoids'];
  /** The consumers that are being moved already, each with a sentence that says by whom. */
  readonly inMotion: ReadonlyMap<string, string>;
  /** Picks among a consumer's hosts. It has several if it was evacuated onto one that then died too. */
  readonly isSource?: (consumer: Consumer, host: Tree) => boolean;
}

/** `held` are the consumers that another plan is moving. */
export function motionsOf(held: readonly string[], migrations: readonly Consumer[]): MoveTerms['inMotion'] {
  return new Map([
    ...migrations.map((each) => [migrationOf(each) ?? '', describeMigration(each)] as const),
    ...held.map((uuid) => [uuid, 'Another plan is moving it already.'] as const),
  ]);
}

function describeMigration({ uuid }: Consumer): string {
  return `The migration ${uuid} has not ended. If it has been abandoned, an audit finds it.`;
}

export function homeOf(draft: FleetDraft, { allocations }: Consumer): Tree | undefined {
  return draft.homesOf(allocations.map(({ provider }) => provider))[0];
}

export function mayNeverMove({ labels }: Pick<Consumer, 'labels'>): boolean {
  return labelIn(labels, MOVE_LABEL)?.toLowerCase() === 'never';
}

/** For a consumer, or a host, that has the label. */
function whyNeverMove({ labels }: Pick<Consumer, 'labels'>, otherwise: string): string {
  return labelIn(labels, MOVE_REASON_LABEL) || `${otherwise} ${MOVE_LABEL}=never.`;
}

export function blockerFor(
  consumer: Consumer,
  home: Tree,
  why: Pick<Blocker, 'cause' | 'detail'> & Partial<Pick<Blocker, 'rules'>>,
): Blocker {
  const { uuid, labels } = standsFor(consumer);
  return { consumer: uuid, labels, host: named(home), rules: [], ...why };
}

/** Neither, for a consumer whose host has gone since it was read. */
export function* sortOut(
  draft: FleetDraft,
  consumers: Iterable<Consumer>,
  terms: MoveTerms,
): Generator<void, { movers: Mover[]; blockers: Blocker[] }> {
  const [movers, blockers]: [Mover[], Blocker[]] = [[], []];
  const { reason, avoids } = terms;
  // Most consumers ask for one of a few things.
  const parsed = new Map<string, ReturnType<typeof parse>>();
  for (const consumer of consumers) {
    yield;
    // By the fleet, not the draft: a host that only a what-if has taken down has not been evacuated.
    const homes = homesOf(draft.fleet, consumer.allocations);
    const source = homes.find((host) => terms.isSource?.(consumer, host)) ?? homes[0];
    const home = draft.provider(source?.root.uuid ?? '')?.tree;
    if (!home) continue;
    const stored = placementOf(draft.fleet, consumer)?.request;
    const document = stored ?? sameResources(sharesAt(draft.fleet, consumer.allocations, home));
    const { fault, ...asked } = entryOf(parsed, JSON.stringify(document), () => parse(draft.fleet, consumer, document));
    const obstacle = obstacleFor(consumer, homes, terms) ?? (stored || terms.assumeSameResources ? fault : NO_REQUEST);
    if (obstacle) blockers.push(blockerFor(consumer, home, obstacle));
    else {
      const hostRequest = { ...asked, subject: consumer, shares: sharesOf(draft, consumer), reason, avoids };
      movers.push({ consumer, home, hostRequest });
    }
  }
  return { movers, blockers };
}

/** Those among the holders of some live hosts who are at home there, and may be moved to make room. */
export function* moversOn(
  draft: FleetDraft,
  hosts: readonly Tree[],
  holders: readonly Consumer[],
  { assumeSameResources, inMotion }: Pick<MoveTerms, 'assumeSameResources' | 'inMotion'>,
): Generator<void, Mover[]> {
  const rootUuids = new Set(hosts.map(({ root }) => root.uuid));
  const { movers } = yield* sortOut(draft, holders, {
    assumeSameResources,
    inMotion,
    isRecovery: false,
    reason: 'rebalance',
  });
  return movers.filter(({ home }) => rootUuids.has(home.root.uuid));
}

type Obstacle = Pick<Blocker, 'cause' | 'detail'>;

const NO_REQUEST: Obstacle = {
  cause: 'no_request',
  detail: "It was claimed through Placement's routes, so it has no stored request.",
};

function obstacleFor(
  consumer: Consumer,
  homes: readonly Tree[],
  { isRecovery, inMotion }: MoveTerms,
): Obstacle | undefined {
  if (isHold(consumer))
    return { cause: 'in_motion', detail: 'Another plan is moving it here. Let that end, or cancel it.' };
  const motion = isMigration(consumer) ? describeMigration(consumer) : inMotion.get(consumer.uuid);
  if (motion) return { cause: 'in_motion', detail: motion };
  if (homes.every(isDown)) {
    if (!isRecovery) return { cause: 'host_down', detail: 'Its host is down, so only a recovery can move it.' };
  } else if (homes.length > 1) {
    const detail = `It holds resources on ${homes.map(({ root }) => root.name).join(' and ')}, as if it were being moved.`;
    return { cause: 'in_motion', detail };
  }
  const host = homes.find(({ root }) => mayNeverMove(root));
  if (host) return { cause: 'never_move', detail: whyNeverMove(host.root, 'Its host has the label') };
  return mayNeverMove(consumer)
    ? { cause: 'never_move', detail: whyNeverMove(consumer, 'It has the label') }
    : undefined;
}

function parse(
  fleet: Fleet,
  consumer: Consumer,
  document: RequestDocument,
): HostRequest & { fault: Obstacle | undefined } {
  const hostRequest = hostRequestFor(consumer, document);
  const { classes, traits } = namesUsedBy(hostRequest.request);
  const { resource_class: knownClasses, trait: knownTraits } = fleet.vocabulary;
  const unknown = classes.find((name) => !knownClasses.has(name)) ?? traits.find((name) => !knownTraits.has(name));
  const detail = `Its request names ${unknown}, which no longer exists.`;
  return { ...hostRequest, fault: unknown ? { cause: 'no_request', detail } : undefined };
}

function sharesOf(draft: FleetDraft, { allocations }: Consumer): Allocation[] {
  return allocations.filter(({ provider: uuid }) => {
    const provider = draft.provider(uuid);
    return provider && isSharing(provider) && isActive(provider.tree);
  });
}
