import { claimFor, type Healing } from '../audit/heal.ts';
import type { HealRequest } from '../audit/request.ts';
import { rosterOf, type Listed } from '../audit/roster.ts';
import { applyClaims, verdictOf, type Claim, type ConsumerChange, type Ledger, type Stock } from '../model/claims.ts';
import { chunksOf } from '../model/collections.ts';
import { holdingsOf } from '../model/consumer.ts';
import type { Fleet } from '../model/fleet.ts';
import { Refusal } from '../model/refusal.ts';
import { readAbsent } from '../store/consumers.ts';
import { readDeletedSince } from '../store/events.ts';
import type { Author } from '../store/journal.ts';
import { lockLedger, saveLedger, scopeOf } from '../store/ledger.ts';
import type { Transaction } from '../store/session.ts';
import { paced } from './pacing.ts';
import type { Service } from './service.ts';

const MAX_HEALINGS = 10_000;
const LOOKUP_BATCH = 10_000;
/** Each batch is one transaction, so claims are held up only briefly. */
const BATCH_SIZE = 200;

interface Case {
  readonly owner: Listed;
  /** A claim, or the reason that there is none. */
  readonly remedy: Claim | string;
}

/** Creates the allocations of running owners that have none. It never changes a consumer that exists. */
export async function heal({ database, mirror }: Service, author: Author, request: HealRequest): Promise<Healing[]> {
  const fleet = await mirror.current();
  const roster = await paced(rosterOf(fleet, request.owners));
  const running = [...roster.values()].filter((owner) => !owner.in_transition).map(({ uuid }) => uuid);
  const cases: Case[] = [];
  for (const uuids of chunksOf(running, LOOKUP_BATCH)) {
    for (const uuid of await readAbsent(database, uuids))
      cases.push({ owner: roster.get(uuid)!, remedy: claimFor(fleet, roster.get(uuid)!) });
  }
  if (cases.length > MAX_HEALINGS) {
    throw new Refusal(
      400,
      `${cases.length} owners have no allocation, and at most ${MAX_HEALINGS} are healed at once. Check the owners, or pass fewer.`,
      'berth.too_many_owners',
    );
  }
  const preview = request.dry_run ? ledgerLike(fleet) : undefined;
  const healings: Healing[] = [];
  for (const batch of chunksOf(cases, BATCH_SIZE)) {
    healings.push(
      ...(await database.transaction((transaction) => settle(transaction, author, batch, request, preview))),
    );
  }
  return healings;
}

/** A dry run claims on a copy of the fleet, and locks nothing. */
function ledgerLike({ providers, vocabulary }: Fleet): Ledger {
  const stocks = [...providers.values()].map(({ uuid, name, generation, inventories }): [string, Stock] => [
    uuid,
    { uuid, name, generation, inventories: new Map(inventories) },
  ]);
  return {
    consumers: new Map(),
    formerConsumers: new Map(),
    reservations: new Map(),
    providers: new Map(stocks),
    resourceClasses: new Set(vocabulary.resource_class.keys()),
  };
}

async function settle(
  transaction: Transaction,
  author: Author,
  cases: readonly Case[],
  request: HealRequest,
  preview: Ledger | undefined,
): Promise<Healing[]> {
  const claims = cases.flatMap(({ remedy }) => (typeof remedy === 'string' ? [] : [remedy]));
  const locked = preview ? undefined : await lockLedger(transaction, [scopeOf(claims)]);
  const released = new Set(
    await readDeletedSince(
      transaction,
      claims.map(({ uuid }) => uuid),
      new Date(request.owners_as_of),
    ),
  );
  const changes: ConsumerChange[] = [];
  const healings = cases.map(({ owner, remedy }): Healing => {
    const subject = { consumer: owner.uuid, host: owner.homes[0]?.root.name ?? null };
    const skip = (reason: string): Healing => ({ ...subject, outcome: 'skipped', reason, allocations: null });
    if (typeof remedy === 'string') return skip(remedy);
    if (released.has(owner.uuid))
      return skip('Its allocation was released after the owners were listed, so it may be gone.');
    const verdict = verdictOf(() => applyClaims(locked ?? preview!, [remedy]));
    if (verdict instanceof Refusal) return skip(verdict.message);
    changes.push(...verdict);
    return {
      ...subject,
      outcome: request.dry_run ? 'would_create' : 'created',
      reason: null,
      allocations: holdingsOf(remedy.allocations),
    };
  });
  if (locked) saveLedger(transaction, locked, [{ author, changes }]);
  return healings;
}
