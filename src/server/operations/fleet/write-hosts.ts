// Turns a preview of changes to hosts, made without row locks, into a write. A fleet file and a source share it.
import { decideChanges, type FleetChanges, type HostChange, type Scope } from '../../../core/fleet-file/changes.ts';
import { mentionsIn } from '../../../core/fleet-file/mentions.ts';
import type { ProviderChange, Writer } from '../../../core/fleet-file/merge.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { chunksOf } from '../../../support/collections.ts';
import { paced } from '../../../support/pacing.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type Author, type JournalEntry } from '../../store/journal/journal.ts';
import { insertProviders, rewriteProviders } from '../../store/providers/provider-batches.ts';
import { readProviders } from '../../store/providers/providers.ts';
import { creationEntry, removeProviders } from '../providers/providers.ts';
import { ensureNames } from './mentioned-names.ts';

/** Other requests get a turn between batches. */
const BATCH_PROVIDERS = 1000;
/** Short of a transaction's deadline, whose refusal would blame the database. */
const MAX_SECONDS = 24;

export function differs({ providers }: HostChange): boolean {
  return providers.length > 0;
}

export function ensureNamesFor(transaction: Transaction, author: Author, { hosts }: FleetChanges): Promise<void> {
  return ensureNames(transaction, author, mentionsIn(hosts.filter(differs).map(({ declared }) => declared)));
}

export function providersToLock({ hosts, removed }: FleetChanges): string[] {
  const trees = [...hosts.filter(differs).flatMap(({ tree }) => tree ?? []), ...removed];
  return trees.flatMap(({ providers }) => providers.map(({ uuid }) => uuid));
}

/** For the hosts that differed. `locked` are those of `providersToLock` that still exist. */
export async function decideAgain(
  transaction: Transaction,
  preview: FleetChanges,
  locked: readonly string[],
  scope: Scope,
  writer: Writer,
): Promise<FleetChanges> {
  const declared = preview.hosts.filter(differs).map((host) => host.declared);
  const current: Provider[] = [];
  for (const uuids of chunksOf(locked, BATCH_PROVIDERS)) current.push(...(await readProviders(transaction, uuids)));
  const { hosts, removed } = await paced(decideChanges(declared, current, scope, writer));
  const decided = new Map(hosts.map((host) => [host.declared, host]));
  return {
    hosts: preview.hosts.flatMap((host) => (differs(host) ? (decided.get(host.declared) ?? []) : host)),
    removed,
  };
}

export async function writeHosts(
  transaction: Transaction,
  author: Author,
  { hosts, removed }: FleetChanges,
  checkTime: () => void,
): Promise<void> {
  const gone = removed.flatMap(({ providers }) => providers);
  if (gone.length > 0) removeProviders(transaction, author, gone);
  for (const batch of chunksOf(
    hosts.flatMap(({ providers }) => providers),
    BATCH_PROVIDERS,
  )) {
    checkTime();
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

/** Gives a check that refuses the write once it has taken too long. */
export function timeLimit(what: 'apply' | 'sync', advice: string): () => void {
  const endMs = performance.now() + MAX_SECONDS * 1000;
  return () => {
    if (performance.now() <= endMs) return;
    const problem = `The ${what} was not done after ${MAX_SECONDS} seconds, so nothing was changed.`;
    throw new Refusal(413, `${problem} ${advice}`, `berth.${what}_too_long`);
  };
}

function journalEntries(author: Author, change: ProviderChange): JournalEntry[] {
  const providers = [change.after.uuid];
  const edits = change.differences.map(
    ({ kind, before, after }) => ({ kind, author, providers, before, after }) as JournalEntry,
  );
  return change.before ? edits : [creationEntry(author, change.after), ...edits];
}
