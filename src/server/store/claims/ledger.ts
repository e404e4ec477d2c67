// Locks the rows that some claims touch, and saves what deciding made of them.
import type { Claim, Ledger, LedgerProvider } from '../../../core/ledger/claims.ts';
import type { Consumer, FormerConsumer } from '../../../core/ledger/consumer.ts';
import { holdUuidFor, type Reservation } from '../../../core/ledger/holds.ts';
import type { QuotaRow } from '../../../core/ledger/quota.ts';
import { migrationOf } from '../../../core/ledger/stand-ins.ts';
import { unique } from '../../../support/collections.ts';
import type { Transaction } from '../connection/session.ts';
import { consumerEntries, record, type AuthoredChanges } from '../journal/journal.ts';
import { STAMP_JSON, type OwnWrite, type Stamp } from '../journal/own-writes.ts';
import { lockConsumers, lockProviders } from '../locks.ts';
import { providersOfConsumers, reservationsJson } from '../plans/reservations.ts';
import {
  INVENTORIES_JSON,
  inventoriesFrom,
  saveCounters,
  type Counter,
  type InventoryRow,
} from '../providers/inventories.ts';
import { saveGenerations } from '../providers/providers.ts';
import { deleteConsumers, insertConsumers, readConsumers, updateConsumers, type StoredConsumer } from './consumers.ts';
import { deleteExpiries, deleteUnusedExpiries } from './expiries.ts';
import { formerConsumersJson, saveFormerConsumers } from './former-consumers.ts';
import { loadQuotas, lockedQuotasJson, saveQuotas } from './quotas.ts';

/** What to lock. The providers that the consumers hold now are added. */
export interface Scope {
  readonly consumers: readonly string[];
  readonly providers: readonly string[];
  readonly resourceClasses: readonly string[];
  /** Those that are claimed for, or their quotas miss the claim. The ones that the consumers have now are added. */
  readonly projects: readonly string[];
}

export interface LockedLedger extends Ledger {
  readonly stamp: Stamp;
  /** The rows as they were read. */
  readonly read: {
    readonly consumers: ReadonlyMap<string, StoredConsumer>;
    readonly providers: readonly LedgerProviderRow[];
    readonly formerConsumers: ReadonlyMap<string, FormerConsumer>;
  };
}

interface LedgerProviderRow extends Omit<LedgerProvider, 'inventories'> {
  readonly inventories: InventoryRow[];
}

interface ContextRow {
  readonly stamp: Stamp;
  readonly classes: string[];
  readonly former: Record<string, FormerConsumer> | null;
  readonly reservations: Record<string, Reservation> | null;
  readonly quotas: QuotaRow[] | null;
}

/** For consumers that are only read or released. */
export function scopeOfConsumers(consumers: readonly string[]): Scope {
  return { consumers, providers: [], resourceClasses: [], projects: [] };
}

export function scopeOf(claims: readonly Pick<Claim, 'uuid' | 'projectId' | 'allocations'>[]): Scope {
  const allocations = claims.flatMap((claim) => claim.allocations);
  return {
    consumers: claims.map(({ uuid }) => uuid),
    providers: allocations.map(({ provider }) => provider),
    resourceClasses: allocations.map(({ resourceClass }) => resourceClass),
    projects: claims.map(({ projectId }) => projectId),
  };
}

/** One round trip, and more if the move of one of the consumers is running, or its project has limits. */
export async function lockLedger(transaction: Transaction, scopes: readonly Scope[]): Promise<LockedLedger> {
  const all = (part: keyof Scope): string[] => unique(scopes.flatMap((scope) => scope[part]));
  const [consumerUuids, providerUuids] = [all('consumers'), all('providers')];
  lockConsumers(transaction, consumerUuids);
  const [lockedUuids, consumers, ledgerProviders, [context]] = await Promise.all([
    lockProviders(transaction, providerUuids, consumerUuids),
    readConsumers(transaction, consumerUuids),
    transaction.query<LedgerProviderRow>(
      `SELECT uuid, name, generation, ${INVENTORIES_JSON} AS inventories FROM providers
       WHERE uuid = ANY ($1::uuid[] || ${providersOfConsumers('$2')})`,
      [providerUuids, consumerUuids],
    ),
    transaction.query<ContextRow>(
      `SELECT to_json(ARRAY(SELECT name FROM resource_classes WHERE name = ANY ($1::text[]))) AS classes,
         ${formerConsumersJson('$2')} AS former, ${reservationsJson('$2')} AS reservations,
         ${lockedQuotasJson('$3', '$2')} AS quotas, ${STAMP_JSON} AS stamp`,
      [all('resourceClasses'), consumerUuids, all('projects')],
    ),
  ]);
  const { stamp, classes, former, reservations: reserved, quotas } = context!;
  const reservations = new Map(Object.entries(reserved ?? {}));
  // These holds need no lock of their own: whoever writes one has locked its consumer or its providers.
  if (reservations.size > 0)
    consumers.push(...(await readConsumers(transaction, [...reservations.keys()].map(holdUuidFor))));
  // A provider created after the locks were taken is read but not locked, so it counts as absent.
  const locked = new Set(lockedUuids);
  const providers = ledgerProviders.filter(({ uuid }) => locked.has(uuid));
  const byUuid = new Map(consumers.map((consumer) => [consumer.uuid, consumer]));
  const formerConsumers = new Map(Object.entries(former ?? {}));
  const held = [...consumers, ...reservations.values()].flatMap(({ allocations }) => allocations);
  return {
    stamp,
    consumers: new Map(byUuid),
    providers: new Map(providers.map((row) => [row.uuid, { ...row, inventories: inventoriesFrom(row.inventories) }])),
    resourceClasses: new Set([...classes, ...held.map(({ resourceClass }) => resourceClass)]),
    formerConsumers: new Map(formerConsumers),
    reservations,
    quotas: quotas ? await loadQuotas(transaction, quotas, consumers, lockedUuids) : [],
    read: { consumers: byUuid, providers, formerConsumers },
  };
}

/** Writes the net effect of all the changes, and a journal row for each. */
export function saveLedger(
  transaction: Transaction,
  ledger: LockedLedger,
  history: readonly AuthoredChanges[],
): OwnWrite {
  const changes = history.flatMap((entry) => entry.changes);
  const ended = new Set(changes.filter(({ after }) => !after).map(({ uuid }) => uuid));
  const survivors = unique(changes.map(({ uuid }) => uuid)).flatMap((uuid) => ledger.consumers.get(uuid) ?? []);
  const continues = ({ uuid }: Consumer): boolean => ledger.read.consumers.has(uuid) && !ended.has(uuid);
  // First, so that the allocations' foreign keys find their inventories locked already.
  saveProviders(transaction, ledger);
  deleteConsumers(transaction, [...ended]);
  updateConsumers(transaction, survivors.filter(continues));
  insertConsumers(
    transaction,
    survivors.filter((consumer) => !continues(consumer)),
  );
  const parked = new Set(survivors.map(migrationOf));
  // A UUID that ends and is claimed anew in one batch is another consumer.
  deleteExpiries(
    transaction,
    [...ended].filter((uuid) => ledger.consumers.has(uuid) && !parked.has(uuid)),
  );
  deleteUnusedExpiries(
    transaction,
    changes.flatMap(({ uuid, before, after }) =>
      before && !after ? (migrationOf(before) ?? (before.placement ? uuid : [])) : [],
    ),
  );
  saveFormerConsumers(transaction, ledger.read.formerConsumers, ledger.formerConsumers);
  if (changes.length > 0)
    saveQuotas(
      transaction,
      ledger.quotas.map(({ row }) => row),
    );
  const events = consumerEntries(history);
  record(transaction, events);
  const providers = unique(events.flatMap((event) => event.providers)).map((uuid) => ledger.providers.get(uuid)!);
  return { stamp: ledger.stamp, events, providers };
}

function saveProviders(transaction: Transaction, ledger: LockedLedger): void {
  const counters: Counter[] = [];
  const advanced: LedgerProvider[] = [];
  for (const row of ledger.read.providers) {
    const ledgerProvider = ledger.providers.get(row.uuid)!;
    if (ledgerProvider.generation !== row.generation) advanced.push(ledgerProvider);
    for (const [resourceClass, { used }] of ledgerProvider.inventories) {
      if (used !== (row.inventories.find(({ name }) => name === resourceClass)?.used ?? 0))
        counters.push({ provider: row.uuid, resourceClass, used });
    }
  }
  saveCounters(transaction, counters);
  saveGenerations(transaction, advanced);
}
