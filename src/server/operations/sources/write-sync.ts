// Locks what a sync's first look found to differ, and writes it.
import type { Difference } from '../../../api/schemas.ts';
import { remove } from '../../../core/audit/repair.ts';
import type { FleetChanges, Scope } from '../../../core/fleet-file/changes.ts';
import { applyClaims, applyRelease, verdictOf, type ConsumerChange } from '../../../core/ledger/claims.ts';
import type { Consumer } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { standsFor } from '../../../core/ledger/stand-ins.ts';
import type { GuestChange, Known } from '../../../core/sources/guests.ts';
import type { Preview } from '../../../core/sources/preview.ts';
import { removalFinding, removalReport } from '../../../core/sources/removals.ts';
import { chunksOf, groupBy, unique } from '../../../support/collections.ts';
import { nameOf } from '../../../support/labels.ts';
import { forEachPaced } from '../../../support/pacing.ts';
import { insertAudit, saveResults, stampAudit } from '../../store/audits.ts';
import { deleteExpiries } from '../../store/claims/expiries.ts';
import { lockLedger, saveLedger, scopeOf, scopeOfConsumers, type LockedLedger } from '../../store/claims/ledger.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import { lockProviders, lockTrees } from '../../store/locks.ts';
import { decideAgain, differs, ensureNamesFor, providersToLock, writeHosts } from '../fleet/write-hosts.ts';
import { lockWithStandIns, saveRelabelled, type Relabelled } from '../labels/save-labels.ts';
import { settleVanished, vanishedToLock } from './vanished-hosts.ts';

const CONSUMERS_A_BATCH = 1000;
export const WHOLE_VIEW: Scope = { selector: undefined, prune: false };

export interface Written {
  readonly hosts: FleetChanges;
  readonly guests: readonly GuestChange[];
  readonly removed: readonly Known[];
  readonly auditId: number | null;
  readonly vanished: readonly Difference[];
}

export async function writeSync(
  transaction: Transaction,
  author: Author,
  preview: Preview,
  checkTime: () => void,
): Promise<Written> {
  const { guests, removals, writer } = preview;
  const vanished = vanishedToLock(preview);
  if (preview.hosts.hosts.some(differs) || vanished.length > 0) lockTrees(transaction, 'exclusive');
  await ensureNamesFor(transaction, author, preview.hosts);
  // All at once, since locks that were taken a batch at a time would not be in their order.
  const uuids = [...guests.flatMap(uuidsIn), ...removals.consumers.map(({ uuid }) => uuid)];
  const standIns = await lockWithStandIns(transaction, uuids);
  const ofHosts = new Set(providersToLock(preview.hosts));
  const wanted = unique(guests.flatMap(({ after }) => after.allocations.map(({ provider }) => provider)));
  const locked = await lockProviders(transaction, [...ofHosts, ...wanted, ...vanished], uuids);

  const hosts = await decideAgain(
    transaction,
    preview.hosts,
    locked.filter((uuid) => ofHosts.has(uuid)),
    WHOLE_VIEW,
    writer,
  );
  await writeHosts(transaction, author, hosts, checkTime);
  const { removed, auditId } = await removeConsumers(transaction, author, preview);
  const written = new Set<GuestChange>();
  // Host by host, since a batch reads and writes the counters of every host that it touches.
  const byHost = groupBy(guests, ({ after }) => after.allocations[0]?.provider);
  for (const batch of chunksOf([...byHost.values()].flat(), CONSUMERS_A_BATCH)) {
    checkTime();
    for (const change of await writeGuests(transaction, author, batch, standIns, preview.sync.notes))
      written.add(change);
  }
  return {
    hosts,
    guests: guests.filter((change) => written.has(change)),
    removed,
    auditId,
    vanished: await settleVanished(transaction, author, preview),
  };
}

function uuidsIn({ after, replaces }: GuestChange): string[] {
  return replaces ? [after.uuid, replaces.uuid] : [after.uuid];
}

async function writeGuests(
  transaction: Transaction,
  author: Author,
  batch: readonly GuestChange[],
  standIns: readonly Consumer[],
  notes: Set<string>,
): Promise<GuestChange[]> {
  const ledger = await lockLedger(transaction, [
    scopeOf(batch.map(({ after }) => after)),
    scopeOfConsumers(batch.flatMap(uuidsIn)),
  ]);
  const written: GuestChange[] = [];
  const changes: ConsumerChange[] = [];
  await forEachPaced([batch], (change) => {
    const verdict = isAsRead(ledger, change) ? verdictOf(() => claimsFor(ledger, change)) : undefined;
    if (verdict && !(verdict instanceof Refusal)) {
      written.push(change);
      changes.push(...verdict);
    } else
      notes.add(
        `${nameOf(change.after)} is left for the next sync. ${verdict?.message ?? 'It changed during this one.'}`,
      );
  });
  saveLedger(transaction, ledger, [{ author, changes }]);
  // From now on the source says when they end.
  deleteExpiries(
    transaction,
    written.flatMap(({ before }) => (before && !before.source ? before.uuid : [])),
  );
  // A claim has saved and journalled its own labels, but its hold has yet to follow them.
  const followed = new Set(standIns.map((each) => standsFor(each).uuid));
  const relabelled = written.flatMap(({ before, after, isClaim }): Relabelled[] => {
    return before && (!isClaim || followed.has(after.uuid))
      ? [{ uuid: after.uuid, before: isClaim ? after : before, after }]
      : [];
  });
  await saveRelabelled(transaction, author, relabelled, standIns);
  return written;
}

/** A lease makes a reservation, and changes no consumer. */
function isAsRead({ read, reservations }: LockedLedger, { before, after, isClaim, replaces }: GuestChange): boolean {
  if (read.consumers.get(after.uuid)?.revision !== before?.revision || (isClaim && reservations.has(after.uuid)))
    return false;
  return (
    !replaces || (read.consumers.get(replaces.uuid)?.revision === replaces.revision && !reservations.has(replaces.uuid))
  );
}

/** In two writes, or the guest would pass for the migration of the claim that it replaces. */
function claimsFor(ledger: LockedLedger, { after, isClaim, replaces }: GuestChange): ConsumerChange[] {
  const claim = { ...after, expectedGeneration: undefined, observed: after.allocations };
  return [...(isClaim ? applyClaims(ledger, [claim]) : []), ...(replaces ? applyRelease(ledger, replaces.uuid) : [])];
}

async function removeConsumers(
  transaction: Transaction,
  author: Author,
  preview: Preview,
): Promise<Pick<Written, 'removed' | 'auditId'>> {
  const { fleet, view, sync, removals } = preview;
  if (removals.consumers.length === 0) return { removed: [], auditId: null };
  const ledger = await lockLedger(transaction, [scopeOfConsumers(removals.consumers.map(({ uuid }) => uuid))]);
  const removed = removals.consumers.filter(
    ({ uuid, revision }) => ledger.read.consumers.get(uuid)?.revision === revision && !ledger.reservations.has(uuid),
  );
  if (removed.length === 0) return { removed, auditId: null };
  const findings = removed.map((consumer) => ({
    finding: removalFinding(fleet, consumer, sync),
    revision: consumer.revision,
    consumer,
  }));
  const auditId = await insertAudit(
    transaction,
    author.actor,
    removalReport(view, removals.judged, removed.length, sync),
    findings,
  );
  const results = findings.map(({ finding, revision, consumer }, position) => ({
    ...remove(ledger, finding, revision, consumer),
    position,
  }));
  saveLedger(transaction, ledger, [{ author, changes: results.flatMap(({ changes }) => changes ?? []) }]);
  saveResults(transaction, auditId, results);
  stampAudit(transaction, auditId, 'repaired_at');
  return { removed, auditId };
}
