// How a claim is decided. server/operations/claims/claim-batcher.ts gets the rows, calls this, and saves the result.
import { addTo, entryOf, unique } from '../../support/collections.ts';
import { NO_LABELS } from '../labels/labels.ts';
import type { Allocation, Consumer, FormerConsumer } from './consumer.ts';
import { hasArrived, HOLD_TYPE, holdUuidFor, isHold, type Reservation } from './holds.ts';
import { allowsChange, obeysUnits, withUsed, type Inventory } from './inventory.ts';
import { Quota, overQuota } from './quota.ts';
import { Refusal } from './refusal.ts';
import * as refuse from './refusals.ts';
import { holdLabelsFor, migrationLabelsFor, migrationsAmong, standsFor } from './stand-ins.ts';

/** Everything that one consumer is to hold from now on. No allocations ends the consumer. */
export interface Claim
  extends
    Pick<Consumer, 'uuid' | 'projectId' | 'userId' | 'allocations'>,
    Partial<Pick<Consumer, 'labels' | 'placement' | 'source'>> {
  /** Undefined keeps the present type. */
  readonly type: string | null | undefined;
  /** Null expects a new consumer; undefined accepts any. */
  readonly expectedGeneration: number | null | undefined;
  /** For a consumer that is being put back as it was. */
  readonly firstGeneration?: number;
  /** Those of `allocations` that record what is so. They need an inventory, but may break its capacity and units. */
  readonly observed?: readonly Allocation[];
  /** No quota refuses it, since it only follows what has happened. That goes for an observed one too. */
  readonly isPastQuota?: boolean;
}

export interface ConsumerChange {
  readonly uuid: string;
  readonly before: Consumer | undefined;
  readonly after: Consumer | undefined;
}

/** The part of a provider that claims read and change. */
export interface LedgerProvider {
  readonly uuid: string;
  readonly name: string;
  generation: number;
  readonly inventories: Map<string, Inventory>;
}

/** The rows that a batch touches. Deciding changes them in place, so each request sees those before it. */
export interface Ledger {
  readonly consumers: Map<string, Consumer>;
  readonly providers: ReadonlyMap<string, LedgerProvider>;
  readonly resourceClasses: ReadonlySet<string>;
  readonly formerConsumers: Map<string, FormerConsumer>;
  /** By consumer. Their holds are among `consumers`. */
  readonly reservations: ReadonlyMap<string, Reservation>;
  /** Of those projects among them that have limits. */
  readonly quotas: readonly Quota[];
}

/** Applies all of the claims, or throws a refusal and leaves the ledger as it was. */
export function applyClaims(ledger: Ledger, claims: readonly Claim[]): ConsumerChange[] {
  return withHoldsBack(ledger, applyAll(ledger, [...holdsGivingWay(ledger, claims), ...claims]));
}

function applyAll(ledger: Ledger, claims: readonly Claim[]): ConsumerChange[] {
  for (const claim of claims) checkGeneration(ledger, claim);
  checkNames(ledger, claims);
  const changes = withMigrationsLabelled(ledger, claims).map((claim) => changeFor(ledger, claim));
  checkRoom(ledger, changes, new Set(claims.flatMap(({ observed }) => observed ?? [])));
  if (ledger.quotas.length > 0) countInQuotas(ledger, claims, changes);

  // As in Placement, a move advances only its destination, and an emptied consumer all that it held.
  const claimedOn = changes.flatMap(({ before, after }) => (after ?? before)?.allocations ?? []);
  for (const uuid of unique(claimedOn.map(({ provider }) => provider))) providerIn(ledger, uuid).generation++;
  for (const change of changes) applyChange(ledger, change);
  return changes.filter(({ before, after }) => before ?? after);
}

/** Ends a consumer. As in Placement, the providers' generations stay. */
export function applyRelease(ledger: Ledger, uuid: string): ConsumerChange[] {
  const before = ledger.consumers.get(uuid);
  if (!before) throw refuse.consumerNotFound(uuid);
  const change = { uuid, before, after: undefined };
  for (const quota of ledger.quotas) quota.apply([change]);
  applyChange(ledger, change);
  return withHoldsBack(ledger, [change]);
}

/** Takes away a consumer's shares on some providers. What stays is not checked again: it may no longer fit. */
export function applyTrim(ledger: Ledger, before: Consumer, providers: readonly string[]): ConsumerChange[] {
  const allocations = before.allocations.filter(({ provider }) => !providers.includes(provider));
  const change = changeFor(ledger, { ...before, allocations, expectedGeneration: undefined });
  for (const quota of ledger.quotas) quota.apply([change]);
  applyChange(ledger, change);
  return [change];
}

/** For callers that take a refusal as one result among several. Anything else is thrown on. */
export function verdictOf(decide: () => ConsumerChange[]): ConsumerChange[] | Refusal {
  try {
    return decide();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

function checkGeneration(ledger: Ledger, { uuid, expectedGeneration }: Claim): void {
  const actual = ledger.consumers.get(uuid)?.generation ?? null;
  if (expectedGeneration !== undefined && expectedGeneration !== actual) {
    throw refuse.consumerGenerationConflict(uuid, actual, expectedGeneration);
  }
}

function checkNames(ledger: Ledger, claims: readonly Claim[]): void {
  for (const { uuid, allocations } of claims) {
    for (const { provider, resourceClass } of allocations) {
      if (!ledger.providers.has(provider)) throw refuse.claimOnUnknownProvider(provider);
      if (!ledger.resourceClasses.has(resourceClass)) throw refuse.claimOfUnknownClass(uuid, resourceClass);
    }
  }
}

/** The hold of a running move ends in the same write in which its own consumer claims the destination. */
function holdsGivingWay({ consumers, reservations }: Ledger, claims: readonly Claim[]): Claim[] {
  if (reservations.size === 0) return [];
  const named = new Set(claims.map(({ uuid }) => uuid));
  return claims.flatMap(({ uuid, allocations }) => {
    const reservation = reservations.get(uuid);
    const hold = reservation && hasArrived(reservation, allocations) && consumers.get(holdUuidFor(uuid));
    return hold && isHold(hold) && !named.has(hold.uuid)
      ? { ...hold, allocations: [], expectedGeneration: undefined }
      : [];
  });
}

/** A hold returns when its consumer leaves the destination again. If it no longer fits, the roll-back still stands. */
function withHoldsBack(ledger: Ledger, changes: ConsumerChange[]): ConsumerChange[] {
  const returned = changes.flatMap(({ uuid, before, after }) => {
    const reservation = ledger.reservations.get(uuid);
    if (!reservation || !before) return [];
    if (!hasArrived(reservation, before.allocations) || hasArrived(reservation, after?.allocations)) return [];
    const hold = {
      uuid: holdUuidFor(uuid),
      projectId: before.projectId,
      userId: before.userId,
      type: HOLD_TYPE,
      labels: holdLabelsFor(before),
      allocations: reservation.allocations,
      expectedGeneration: null,
      isPastQuota: true,
    };
    const verdict = verdictOf(() => applyAll(ledger, [hold]));
    return verdict instanceof Refusal ? [] : verdict;
  });
  return [...changes, ...returned];
}

function withMigrationsLabelled({ consumers }: Ledger, claims: readonly Claim[]): readonly Claim[] {
  const emptied = claims.flatMap(({ uuid, allocations }) =>
    allocations.length > 0 ? [] : (consumers.get(uuid) ?? []),
  );
  if (emptied.length === 0) return claims;
  const migrations = migrationsAmong(
    claims.filter(({ uuid }) => !consumers.has(uuid)),
    emptied,
  );
  return claims.map((claim) => {
    const consumer = migrations.get(claim.uuid);
    return consumer ? { ...claim, labels: migrationLabelsFor(consumer) } : claim;
  });
}

/** A claim through Placement's routes gives neither labels nor a placement, and so keeps those that the UUID has had. */
function changeFor({ consumers, formerConsumers }: Ledger, claim: Claim): ConsumerChange {
  const { uuid, projectId, userId, allocations } = claim;
  const before = consumers.get(uuid);
  if (allocations.length === 0) return { uuid, before, after: undefined };
  const known = before ?? formerConsumers.get(uuid);
  const type = claim.type === undefined ? (before?.type ?? null) : claim.type;
  const generation = before ? before.generation + 1 : (claim.firstGeneration ?? 1);
  const labels = claim.labels ?? known?.labels ?? NO_LABELS;
  const placement = claim.placement ?? (known?.placement ? { ...known.placement, claimedDirectly: true } : null);
  const source = claim.source ?? (claim.placement ? before : known)?.source;
  return { uuid, before, after: { uuid, projectId, userId, type, generation, allocations, labels, placement, source } };
}

function checkRoom(ledger: Ledger, changes: readonly ConsumerChange[], observed: ReadonlySet<Allocation>): void {
  const wanted = changes.flatMap(({ after }) => after?.allocations ?? []);
  const requested = totalsOf(wanted);
  const givenBack = totalsOf(changes.flatMap(({ before }) => before?.allocations ?? []));
  for (const allocation of wanted) {
    const { provider, resourceClass, amount } = allocation;
    const ledgerProvider = providerIn(ledger, provider);
    const inventory = ledgerProvider.inventories.get(resourceClass);
    if (!inventory) throw refuse.claimWithoutInventory(ledgerProvider, resourceClass, amount);
    if (observed.has(allocation)) continue;
    if (!obeysUnits(inventory, amount)) throw refuse.claimBreaksUnits(ledgerProvider, resourceClass, inventory, amount);
    const taken = requested.get(provider)?.get(resourceClass) ?? 0;
    const returned = givenBack.get(provider)?.get(resourceClass) ?? 0;
    if (!allowsChange(inventory, taken - returned)) {
      throw refuse.claimExceedsCapacity(ledgerProvider, resourceClass, inventory, taken, returned);
    }
  }
}

/** By provider and class. An object with a UUID for a key is slow to make, so these are not `Holdings`. */
function totalsOf(allocations: readonly Allocation[]): Map<string, Map<string, number>> {
  const totals = new Map<string, Map<string, number>>();
  for (const { provider, resourceClass, amount } of allocations)
    addTo(
      entryOf(totals, provider, () => new Map()),
      resourceClass,
      amount,
    );
  return totals;
}

/** It is the last check, since it counts the changes if they pass. */
function countInQuotas({ quotas }: Ledger, claims: readonly Claim[], changes: readonly ConsumerChange[]): void {
  const isObserved = claims.some(({ observed }) => observed);
  if (!isObserved && !claims.some(({ isPastQuota }) => isPastQuota)) {
    const excess = quotas.map((quota) => quota.excessOf(changes)).find(Boolean);
    if (excess) throw overQuota(excess);
  }
  for (const quota of quotas) quota.apply(changes.map((change) => ({ ...change, isObserved })));
}

function applyChange(ledger: Ledger, { uuid, before, after }: ConsumerChange): void {
  for (const allocation of before?.allocations ?? []) count(ledger, allocation, -1);
  for (const allocation of after?.allocations ?? []) count(ledger, allocation, 1);
  if (after) {
    ledger.consumers.set(uuid, after);
    ledger.formerConsumers.delete(uuid);
  } else if (before) {
    const { labels, placement, source } = before;
    ledger.consumers.delete(uuid);
    if (standsFor(before) === before && (placement || Object.keys(labels).length > 0))
      ledger.formerConsumers.set(uuid, { labels, placement, source });
  }
}

function count(ledger: Ledger, { provider, resourceClass, amount }: Allocation, sign: number): void {
  const { inventories } = providerIn(ledger, provider);
  const inventory = inventories.get(resourceClass)!;
  // A counter edited by hand may be too low. Below zero it would offer more than the capacity.
  inventories.set(resourceClass, withUsed(inventory, Math.max(0, inventory.used + sign * amount)));
}

function providerIn(ledger: Ledger, uuid: string): LedgerProvider {
  const ledgerProvider = ledger.providers.get(uuid);
  if (!ledgerProvider) throw new Error(`provider ${uuid} was not locked`);
  return ledgerProvider;
}
