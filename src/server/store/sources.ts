// Sources, and what the ledger has of their guests.
import type { FormerConsumer } from '../../core/ledger/consumer.ts';
import type { RuleDocument } from '../../core/policy/policy.ts';
import type { Residents } from '../../core/sources/guests.ts';
import type { Guest } from '../../core/sources/view.ts';
import { chunksOf, unique } from '../../support/collections.ts';
import { readUndescribed } from './claims/consumer-names.ts';
import { readConsumers } from './claims/consumers.ts';
import { formerConsumersJson } from './claims/former-consumers.ts';
import { queryOne, type Queryable, type Transaction } from './connection/session.ts';

const CONSUMERS_A_STATEMENT = 2000;

export interface StoredSource {
  readonly name: string;
  readonly asOf: Date;
  readonly syncedAt: Date;
  readonly syncedBy: string;
  readonly hosts: number;
  readonly consumers: number;
  readonly rules: readonly RuleDocument[];
}

/** By name, with the time of the transaction. There are few. */
export async function readSources(source: Queryable): Promise<{ sources: StoredSource[]; now: Date }> {
  const [sources, { now }] = await Promise.all([
    source.query<StoredSource>(
      `SELECT name, as_of AS "asOf", synced_at AS "syncedAt", synced_by AS "syncedBy", hosts, consumers, rules
       FROM sources ORDER BY name`,
    ),
    queryOne<{ now: Date }>(source, 'SELECT now()'),
  ]);
  return { sources, now };
}

export function saveSource(transaction: Transaction, source: Omit<StoredSource, 'syncedAt'>): void {
  const { name, asOf, syncedBy, hosts, consumers, rules } = source;
  transaction.send(
    `INSERT INTO sources VALUES ($1, $2, now(), $3, $4, $5, $6) ON CONFLICT (name) DO UPDATE
     SET (as_of, synced_at, synced_by, hosts, consumers, rules) = ($2, now(), $3, $4, $5, $6)`,
    [name, asOf, syncedBy, hosts, consumers, JSON.stringify(rules)],
  );
}

export function deleteSource(transaction: Transaction, name: string): void {
  transaction.send('DELETE FROM sources WHERE name = $1', [name]);
}

export async function readResidents(source: Queryable, name: string, guests: readonly Guest[]): Promise<Residents> {
  const known = await queryOne<{ own: string[]; moving: string[] }>(
    source,
    `SELECT to_json(ARRAY(SELECT uuid FROM consumers WHERE source ->> 'name' = $1)) AS own,
       to_json(ARRAY(SELECT consumer_uuid FROM reservations)) AS moving`,
    [name],
  );
  const uuids = unique([...known.own, ...guests.map(({ uuid }) => uuid)]);
  // Sent together, so that PostgreSQL reads each batch while the one before is parsed.
  const batches = await Promise.all(
    [...chunksOf(uuids, CONSUMERS_A_STATEMENT)].map((some) => readConsumers(source, some)),
  );
  const consumers = new Map(batches.flat().map((consumer) => [consumer.uuid, consumer]));
  const [{ former }, placed] = await Promise.all([
    queryOne<{ former: Record<string, FormerConsumer> | null }>(
      source,
      `SELECT ${formerConsumersJson('$1')} AS former`,
      [uuids.filter((uuid) => !consumers.has(uuid))],
    ),
    readUndescribed(source, unique(guests.flatMap((guest) => guest.name ?? []))),
  ]);
  return { consumers, placed, former: new Map(Object.entries(former ?? {})), moving: new Set(known.moving) };
}
