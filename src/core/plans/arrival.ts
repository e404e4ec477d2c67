// Whether a consumer has arrived, when somebody other than Berth moves its allocations. The ledger decides that, and no
// exit status: Nova's client exits 0 after a migration that was refused or rolled back.
import { isDeepStrictEqual } from 'node:util';
import type { Goal } from '../../api/schemas.ts';
import { nameOf } from '../../support/labels.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { homesOf } from '../fleet/hosts.ts';
import { isDown } from '../fleet/tree.ts';
import { type Consumer, type Holdings, holdingsOf } from '../ledger/consumer.ts';
import type { Reservation } from '../ledger/holds.ts';
import { NOVA_HOST_TRAIT } from '../ledger/provider.ts';
import { migrationOf } from '../ledger/stand-ins.ts';
import type { Ending, MovedConsumer, StepConsumer } from './step.ts';

/** A step's consumers and their migrations, as they are now. */
export interface Whereabouts {
  readonly fleet: Fleet;
  readonly consumers: ReadonlyMap<string, Consumer>;
  readonly migrations: readonly Consumer[];
}

export interface Arrival extends Ending {
  /** The move may still be under way, so a later look could give another answer. */
  readonly mayChange?: boolean;
}

interface Side {
  readonly host: string;
  readonly holdings: Holdings;
}

export function isAsPlanned(consumer: Consumer | undefined, { fromAllocations: planned }: StepConsumer): boolean {
  return consumer !== undefined && isDeepStrictEqual(holdingsOf(consumer.allocations), planned);
}

/** Berth moves an allocation only if nobody else does, so that each fact has one writer. */
export function isBerthsToMove(
  { fleet, consumers }: Whereabouts,
  move: StepConsumer,
  reservation: Reservation | undefined,
): boolean {
  const consumer = consumers.get(move.uuid);
  return (
    consumer !== undefined && isAsPlanned(consumer, move) && !reservation?.isRewritten && !isNovas(fleet, consumer)
  );
}

/** The consumer or the migration that still holds the source, if either does. */
export function holderOfSource(
  { fleet, consumers, migrations }: Whereabouts,
  move: StepConsumer,
): Consumer | undefined {
  const source = new Set(sourceProviders(fleet, move));
  return [consumers.get(move.uuid), ...migrations.filter((each) => migrationOf(each) === move.uuid)].find((holder) =>
    holder?.allocations.some(({ provider }) => source.has(provider)),
  );
}

/** Whether a step that has not run has anything left to do for a consumer. One that was evacuated needs no move. */
export function isStillThere(whereabouts: Whereabouts, move: StepConsumer): boolean {
  const allocations = holderOfSource(whereabouts, move)?.allocations ?? [];
  return homesOf(whereabouts.fleet, allocations).some(({ root }) => root.uuid === move.from.uuid);
}

function sourceProviders(fleet: Fleet, consumer: StepConsumer | MovedConsumer): string[] {
  const to = 'to' in consumer ? { host: consumer.to.uuid, holdings: consumer.toAllocations } : undefined;
  return providersOnlyOf(fleet, { host: consumer.from.uuid, holdings: consumer.fromAllocations }, to);
}

export function destinationProviders(
  fleet: Fleet,
  { from, fromAllocations, to, toAllocations }: MovedConsumer,
): string[] {
  return providersOnlyOf(
    fleet,
    { host: to.uuid, holdings: toAllocations },
    { host: from.uuid, holdings: fromAllocations },
  );
}

/** Those that tell one side of a move from the other. A move off a sharing provider may stay on its host. */
function providersOnlyOf(fleet: Fleet, own: Side, other: Side | undefined): string[] {
  const host = own.host === other?.host ? undefined : fleet.trees.get(own.host);
  const providers = host?.providers.map(({ uuid }) => uuid) ?? Object.keys(own.holdings);
  return providers.filter((uuid) => !other || !(uuid in other.holdings));
}

/** For a move whose command has succeeded, and whose allocations are not Berth's to move. */
export function arrivalOf(whereabouts: Whereabouts, move: MovedConsumer, goal: Goal): Arrival {
  const { fleet, consumers } = whereabouts;
  const [consumer, holder] = [consumers.get(move.uuid), holderOfSource(whereabouts, move)];
  const destination = destinationProviders(fleet, move);
  const isAtDestination = consumer?.allocations.some(({ provider }) => destination.includes(provider));
  const homes = homesOf(fleet, consumer?.allocations ?? []);
  // The share on a dead host stays until that host restarts.
  const isEvacuated = goal === 'recover' && homes.some((home) => !isDown(home) && home.root.uuid !== move.from.uuid);
  if (holder && !isEvacuated) {
    const who = holder === consumer ? nameOf(move) : `${holder.uuid}, the migration of ${nameOf(move)},`;
    const note = `It was reported as done, but ${who} still holds ${move.from.name}. Somebody else writes its allocations, so they are left as they are.`;
    return { state: 'failed', note, mayChange: true };
  }
  if (!consumer) return { state: 'succeeded', note: `${nameOf(move)} was released while it moved.` };
  if (isAtDestination) return { state: 'succeeded', note: null };
  const elsewhere = `${nameOf(move)} is on ${homes.map(({ root }) => root.name).join(' and ')}, not on ${move.to.name}.`;
  // Nova's word says where a server runs. Anybody else's write may have crossed with the command.
  return isNovas(fleet, consumer)
    ? { state: 'succeeded', note: elsewhere }
    : { state: 'failed', note: `It was reported as done, but by the ledger ${elsewhere} Check where it runs.` };
}

function isNovas(fleet: Fleet, { placement, allocations }: Consumer): boolean {
  const isClaimedDirectly = !placement || placement.claimedDirectly === true;
  return isClaimedDirectly && homesOf(fleet, allocations).some(({ root }) => root.traits.has(NOVA_HOST_TRAIT));
}
