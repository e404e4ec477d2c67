// Creates the allocations of running owners that have none. Only a mend changes a consumer that exists.
import type { HealRequest, HealResult, HealResults } from '../../../api/schemas.ts';
import { claimFor } from '../../../core/audit/heal.ts';
import type { Case } from '../../../core/audit/mend-finder.ts';
import { indexOwners } from '../../../core/audit/owner-index.ts';
import { undoRecordOf, type Result } from '../../../core/audit/repair.ts';
import { applyClaims, verdictOf, type Claim } from '../../../core/ledger/claims.ts';
import { holdingsOf } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { chunksOf, filtering, zip } from '../../../support/collections.ts';
import { paced } from '../../../support/pacing.ts';
import { saveResults } from '../../store/audits.ts';
import { readAbsent } from '../../store/claims/consumers.ts';
import { lockLedger, saveLedger, scopeOf } from '../../store/claims/ledger.ts';
import { type Queryable, type Transaction } from '../../store/connection/session.ts';
import { readDeletedSince } from '../../store/journal/events.ts';
import type { Author } from '../../store/journal/journal.ts';
import type { Service } from '../service.ts';
import { draftLedger, type ReadLedger } from './draft-ledger.ts';
import { findMends, recordMend } from './mend.ts';

const MAX_HEALINGS = 10_000;
const LOOKUP_BATCH = 10_000;
/** Each batch is one transaction, so claims are held up only briefly. */
const BATCH_SIZE = 200;

export async function heal({ database, mirror }: Service, author: Author, request: HealRequest): Promise<HealResults> {
  const fleet = await mirror.current();
  const ownerIndex = await paced(indexOwners(fleet, request.owners));
  const running = await paced(filtering(ownerIndex.values(), (owner) => !owner.in_transition));
  // Mends come first, since they may free the room that a missing allocation needs.
  const mends = request.mend ? await findMends(database, fleet, ownerIndex, request) : undefined;
  const cases: Case[] = [...(mends?.cases ?? [])];
  for (const owners of chunksOf(running, LOOKUP_BATCH)) {
    if (cases.length > MAX_HEALINGS) break;
    const uuids = owners.map(({ uuid }) => uuid);
    const absent = new Set(await readAbsent(database, uuids));
    for (const owner of owners) if (absent.has(owner.uuid)) cases.push({ owner, remedy: claimFor(fleet, owner) });
  }
  if (cases.length > MAX_HEALINGS) {
    throw new Refusal(
      400,
      `More than ${MAX_HEALINGS} owners have no allocation${mends ? ', or a wrong one' : ''}, and that is the most that are healed at once. Check the owners, or pass fewer.`,
      'berth.too_many_owners',
    );
  }
  const { dry_run: dryRun = false } = request;
  const draft = dryRun && (await draftLedger(database, scopeOf(claimsOf(cases)).consumers));
  const isRecorded = mends && !draft && claimsOf(cases).length > 0;
  const id = isRecorded ? await recordMend(database, author, mends.report, cases) : null;
  const results: Result[] = [];
  const write = async (transaction: Transaction, batch: readonly Case[]): Promise<Result[]> => {
    const ledger = await lockLedger(transaction, [scopeOf(claimsOf(batch))]);
    const own = await settle(transaction, ledger, batch, request);
    saveLedger(transaction, ledger, [{ author, changes: own.flatMap(({ changes }) => changes ?? []) }]);
    const placed = own.map((result, index) => ({ ...result, position: results.length + index }));
    if (id !== null) saveResults(transaction, id, placed);
    return own;
  };
  for (const batch of chunksOf(cases, BATCH_SIZE)) {
    if (draft) results.push(...(await settle(database, draft, batch, request)));
    else results.push(...(await database.transaction((transaction) => write(transaction, batch))));
  }
  return {
    dry_run: dryRun,
    audit_id: id,
    results: zip(cases, results).map(([each, result]) => healingOf(each, result, dryRun)),
  };
}

function claimsOf(cases: readonly Case[]): Claim[] {
  return cases.flatMap(({ remedy }) => (typeof remedy === 'string' ? [] : [remedy]));
}

async function settle(
  source: Queryable,
  ledger: ReadLedger,
  cases: readonly Case[],
  request: HealRequest,
): Promise<Result[]> {
  const { consumers } = scopeOf(claimsOf(cases));
  const released = new Set(await readDeletedSince(source, consumers, new Date(request.owners_as_of)));
  return cases.map(({ owner, remedy, fault }): Result => {
    const skip = (reason: string): Result => ({ outcome: 'skipped', reason });
    if (typeof remedy === 'string') return skip(remedy);
    if (released.has(owner.uuid))
      return skip('Its allocation was released after the owners were listed, so it may be gone.');
    const before = ledger.read.consumers.get(owner.uuid);
    if (before?.revision !== fault?.revision) return skip('Its allocation changed after the owners were listed.');
    const undo = before && undoRecordOf(ledger, before, before.allocations);
    const verdict = verdictOf(() => applyClaims(ledger, [remedy]));
    return verdict instanceof Refusal ? skip(verdict.message) : { outcome: 'repaired', undo, changes: verdict };
  });
}

function healingOf({ owner, remedy, fault }: Case, { reason }: Result, dryRun: boolean): HealResult {
  const host = owner.homes[0]?.root.name ?? fault?.finding.provider_name ?? null;
  const subject = { consumer: owner.uuid, host, detail: fault?.finding.detail };
  if (typeof remedy === 'string' || reason)
    return { ...subject, outcome: 'skipped', reason: reason ?? null, allocations: null };
  const [done, foreseen] = fault ? (['mended', 'would_mend'] as const) : (['created', 'would_create'] as const);
  return { ...subject, outcome: dryRun ? foreseen : done, reason: null, allocations: holdingsOf(remedy.allocations) };
}
