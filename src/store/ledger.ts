// Locks the rows that some claims touch, and saves what deciding made of them.
import type { Claim, ConsumerChange, Ledger, Stock } from '../model/claims.ts';
import { unique } from '../model/collections.ts';
import type { Consumer, FormerConsumer } from '../model/consumer.ts';
import { holdUuidFor, type Reservation } from '../model/holds.ts';
import { deleteConsumers, insertConsumers, readConsumers, updateConsumers, type StoredConsumer } from './consumers.ts';
import { formerConsumersJson, saveFormerConsumers } from './former-consumers.ts';
import { INVENTORIES_JSON, inventoriesFrom, saveCounters, type Counter, type InventoryRow } from './inventories.ts';
import { consumerEntry, record, type Author } from './journal.ts';
import { lockConsumers, lockProviders } from './locks.ts';
import { saveGenerations } from './providers.ts';
import { providersOfConsumers, reservationsJson } from './reservations.ts';
import type { Transaction } from './session.ts';

/** What to lock. The providers that the consumers hold now are added. */
export interface Scope {
  readonly consumers: readonly string[];
  readonly providers: readonly string[];
  readonly resourceClasses: readonly string[];
}

export interface LockedLedger extends Ledger {
  /** The rows as they were read. */
  readonly read: {
    readonly consumers: ReadonlyMap<string, StoredConsumer>;
    readonly providers: readonly StockRow[];
    readonly formerConsumers: ReadonlyMap<string, FormerConsumer>;
  };
}

export interface AuthoredChanges {
  readonly author: Author;
  readonly changes: readonly ConsumerChange[];
}

interface StockRow extends Omit<Stock, 'inventories'> {
  readonly inventories: InventoryRow[];
}

interface ContextRow {
  readonly classes: string[];
  readonly former: Record<string, FormerConsumer> | null;
  readonly reservations: Record<string, Reservation> | null;
}

/** For consumers that are only read or released. */
export function scopeOfConsumers(consumers: readonly string[]): Scope {
  return { consumers, providers: [], resourceClasses: [] };
}

export function scopeOf(claims: readonly Pick<Claim, 'uuid' | 'allocations'>[]): Scope {
  const allocations = claims.flatMap((claim) => claim.allocations);
  return {
    consumers: claims.map(({ uuid }) => uuid),
    providers: allocations.map(({ provider }) => provider),
    resourceClasses: allocations.map(({ resourceClass }) => resourceClass),
  };
}

/** One round trip, and a second if the move of one of the consumers is running. */
export async function lockLedger(transaction: Transaction, scopes: readonly Scope[]): Promise<LockedLedger> {
  const all = (part: keyof Scope): string[] => unique(scopes.flatMap((scope) => scope[part]));
  const [consumerUuids, providerUuids] = [all('consumers'), all('providers')];
  lockConsumers(transaction, consumerUuids);
  const [lockedUuids, consumers, stocks, [context]] = await Promise.all([
    lockProviders(transaction, providerUuids, consumerUuids),
    readConsumers(transaction, consumerUuids),
    transaction.query<StockRow>(
      `SELECT uuid, name, generation, ${INVENTORIES_JSON} AS inventories FROM providers
       WHERE uuid = ANY ($1::uuid[] || ${providersOfConsumers('$2')})`,
      [providerUuids, consumerUuids],
    ),
    transaction.query<ContextRow>(
      `SELECT to_json(ARRAY(SELECT name FROM resource_classes WHERE name = ANY ($1::text[]))) AS classes,
         ${formerConsumersJson('$2')} AS former, ${reservationsJson('$2')} AS reservations`,
      [all('resourceClasses'), consumerUuids],
    ),
  ]);
  const { classes, former, reservations: reserved } = context!;
  const reservations = new Map(Object.entries(reserved ?? {}));
  // These holds need no lock of their own: whoever writes one has locked its consumer or its providers.
  if (reservations.size > 0)
    consumers.push(...(await readConsumers(transaction, [...reservations.keys()].map(holdUuidFor))));
  // A provider created after the locks were taken is read but not locked, so it counts as absent.
  const locked = new Set(lockedUuids);
  const providers = stocks.filter(({ uuid }) => locked.has(uuid));
  const byUuid = new Map(consumers.map((consumer) => [consumer.uuid, consumer]));
  const formerConsumers = new Map(Object.entries(former ?? {}));
  const held = [...consumers, ...reservations.values()].flatMap(({ allocations }) => allocations);
  return {
    consumers: new Map(byUuid),
    providers: new Map(providers.map((row) => [row.uuid, { ...row, inventories: inventoriesFrom(row.inventories) }])),
    resourceClasses: new Set([...classes, ...held.map(({ resourceClass }) => resourceClass)]),
    formerConsumers: new Map(formerConsumers),
    reservations,
    read: { consumers: byUuid, providers, formerConsumers },
  };
}

/** Writes the net effect of all the changes, and a journal row for each. */
export function saveLedger(transaction: Transaction, ledger: LockedLedger, history: readonly AuthoredChanges[]): void {
  const changes = history.flatMap((entry) => entry.changes);
  const ended = new Set(changes.filter(({ after }) => !after).map(({ uuid }) => uuid));
  const survivors = unique(changes.map(({ uuid }) => uuid)).flatMap((uuid) => ledger.consumers.get(uuid) ?? []);
  const continues = ({ uuid }: Consumer): boolean => ledger.read.consumers.has(uuid) && !ended.has(uuid);
  deleteConsumers(transaction, [...ended]);
  updateConsumers(transaction, survivors.filter(continues));
  insertConsumers(
    transaction,
    survivors.filter((consumer) => !continues(consumer)),
  );
  saveFormerConsumers(transaction, ledger.read.formerConsumers, ledger.formerConsumers);
  saveStocks(transaction, ledger);
  record(
    transaction,
    history.flatMap((entry) => entry.changes.map((change) => consumerEntry(entry.author, change))),
  );
}

function saveStocks(transaction: Transaction, ledger: LockedLedger): void {
  const counters: Counter[] = [];
  const advanced: Stock[] = [];
  for (const row of ledger.read.providers) {
    const stock = ledger.providers.get(row.uuid)!;
    if (stock.generation !== row.generation) advanced.push(stock);
    for (const [resourceClass, { used }] of stock.inventories) {
      if (used !== (row.inventories.find(({ name }) => name === resourceClass)?.used ?? 0))
        counters.push({ provider: row.uuid, resourceClass, used });
    }
  }
  saveCounters(transaction, counters);
  saveGenerations(transaction, advanced);
}
