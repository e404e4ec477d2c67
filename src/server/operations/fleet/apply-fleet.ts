// Makes the fleet match a document, in one transaction.
import { randomUUID } from 'node:crypto';
import { decideChanges, type FleetChanges, type HostChange, type Scope } from '../../../core/fleet-file/changes.ts';
import { declareFleet, type DeclaredHost } from '../../../core/fleet-file/declare.ts';
import type { FleetDocument } from '../../../core/fleet-file/document.ts';
import { mentionsIn } from '../../../core/fleet-file/mentions.ts';
import type { ProviderChange } from '../../../core/fleet-file/merge.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { chunksOf } from '../../../support/collections.ts';
import { paced } from '../../../support/pacing.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type Author, type JournalEntry } from '../../store/journal/journal.ts';
import { lockProviders, lockTrees } from '../../store/locks.ts';
import { insertProviders, readSubtrees, rewriteProviders } from '../../store/providers/provider-batches.ts';
import { readAllProviders, readProviders } from '../../store/providers/providers.ts';
import { endStepsOnDownHosts } from '../plans/down-hosts.ts';
import { creationEntry, removeProviders } from '../providers/providers.ts';
import type { Service } from '../service.ts';
import { checkNotHeld } from './apply-holders.ts';
import { checkStandardNames, ensureNames } from './mentioned-names.ts';

/** Other requests get a turn between batches. */
const BATCH_PROVIDERS = 1000;
/** Short of a transaction's deadline, whose refusal would blame the database. */
const MAX_SECONDS = 24;

/**
 * The lock on the shape of trees makes applies take turns, and keeps children from being added or moved. Claims do not
 * take it. A first look, without row locks, finds the hosts that differ. Only those are locked, read again and decided
 * again, since Nova or a claim may have changed them meanwhile.
 */
export async function applyFleet(
  service: Service,
  author: Author,
  document: FleetDocument,
  { dryRun, ...scope }: Scope & { readonly dryRun: boolean },
): Promise<FleetChanges> {
  const { database, mirror } = service;
  const declared = await paced(declareFleet(document));
  checkStandardNames(mentionsIn(declared), (await mirror.current()).vocabulary);
  const applied = await database.transaction(async (transaction) => {
    const endMs = performance.now() + MAX_SECONDS * 1000;
    if (!dryRun) lockTrees(transaction, 'exclusive');
    const existing = await readConcerned(transaction, declared, scope);
    const preview = await paced(decideChanges(declared, existing, scope, randomUUID));
    const changes = dryRun ? preview : await lockAndDecide(transaction, author, preview, scope);
    await checkNotHeld(transaction, changes);
    if (!dryRun) await write(transaction, author, changes, endMs);
    return changes;
  });
  if (!dryRun) await endStepsOnDownHosts(service, author);
  return applied;
}

function readConcerned(transaction: Transaction, hosts: readonly DeclaredHost[], scope: Scope): Promise<Provider[]> {
  if (scope.prune) return readAllProviders(transaction);
  const providers = hosts.flat();
  const uuids = providers.flatMap(({ uuid }) => uuid ?? []);
  return readSubtrees(
    transaction,
    providers.map(({ name }) => name),
    uuids,
  );
}

async function lockAndDecide(
  transaction: Transaction,
  author: Author,
  preview: FleetChanges,
  scope: Scope,
): Promise<FleetChanges> {
  const differs = ({ providers }: HostChange): boolean => providers.length > 0;
  const differing = preview.hosts.filter(differs);
  const declared = differing.map((host) => host.declared);
  await ensureNames(transaction, author, mentionsIn(declared));

  const trees = [...differing.flatMap(({ tree }) => tree ?? []), ...preview.removed];
  const locked = await lockProviders(
    transaction,
    trees.flatMap(({ providers }) => providers.map(({ uuid }) => uuid)),
  );
  const current: Provider[] = [];
  for (const uuids of chunksOf(locked, BATCH_PROVIDERS)) current.push(...(await readProviders(transaction, uuids)));
  const { hosts, removed } = await paced(decideChanges(declared, current, scope, randomUUID));

  const decided = new Map(hosts.map((host) => [host.declared, host]));
  return {
    hosts: preview.hosts.flatMap((host) => (differs(host) ? (decided.get(host.declared) ?? []) : host)),
    removed,
  };
}

async function write(
  transaction: Transaction,
  author: Author,
  { hosts, removed }: FleetChanges,
  endMs: number,
): Promise<void> {
  const gone = removed.flatMap(({ providers }) => providers);
  if (gone.length > 0) removeProviders(transaction, author, gone);
  for (const batch of chunksOf(
    hosts.flatMap(({ providers }) => providers),
    BATCH_PROVIDERS,
  )) {
    if (performance.now() > endMs) throw tooLong();
    rewriteProviders(
      transaction,
      batch.flatMap(({ before, after }) => (before ? { before, after } : [])),
    );
    record(
      transaction,
      batch.flatMap((change) => journalEntries(author, change)),
    );
    await insertProviders(
      transaction,
      batch.flatMap(({ before, after }) => (before ? [] : after)),
    );
  }
}

function tooLong(): Refusal {
  const problem = `The apply was not done after ${MAX_SECONDS} seconds, so nothing was changed.`;
  return new Refusal(413, `${problem} Apply the document in parts, with a selector.`, 'berth.apply_too_long');
}

function journalEntries(author: Author, change: ProviderChange): JournalEntry[] {
  const providers = [change.after.uuid];
  const edits = change.differences.map(
    ({ kind, before, after }) => ({ kind, author, providers, before, after }) as JournalEntry,
  );
  return change.before ? edits : [creationEntry(author, change.after), ...edits];
}
