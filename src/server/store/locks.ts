// Writers take locks in one order, so they queue and never deadlock:
//   a source -> the policy -> rule groups -> steps -> the shape of trees -> names of classes and traits -> consumers
//   -> providers -> quotas, each kind sorted.
import type { Transaction } from './connection/session.ts';
import { providersOfConsumers } from './plans/reservations.ts';

/** The first key of each advisory lock. */
export const LOCK_SPACE = {
  migration: 0x4265_7201,
  trees: 0x4265_7202,
  consumer: 0x4265_7203,
  policy: 0x4265_7204,
  rules: 0x4265_7205,
  steps: 0x4265_7206,
  source: 0x4265_7207,
} as const;

/** Bounds how many entries a large request takes in PostgreSQL's shared lock table. */
const CONSUMER_BUCKETS = 4096;

/** Advisory, because a new source has no row to lock yet. */
export function lockSource(transaction: Transaction, name: string): void {
  transaction.send('SELECT pg_advisory_xact_lock($1, hashtext($2))', [LOCK_SPACE.source, name]);
}

/** For a change to the policy, a template or a source's rules, which waits for the placements under way. */
export function lockPolicy(transaction: Transaction): void {
  transaction.send('SELECT pg_advisory_xact_lock($1, 0)', [LOCK_SPACE.policy]);
}

/** Keeps the policy as it is, and keeps other placements out of these groups (core/policy/rule-locks.ts). */
export async function lockRules(transaction: Transaction, locks: readonly number[]): Promise<void> {
  transaction.send('SELECT pg_advisory_xact_lock_shared($1, 0)', [LOCK_SPACE.policy]);
  await transaction.query('SELECT count(pg_advisory_xact_lock($1, lock)) FROM unnest($2::integer[]) AS lock', [
    LOCK_SPACE.rules,
    locks.toSorted((a, b) => a - b),
  ]);
}

/** One lock for all plans: steps change at the pace of machines, and whether one may run depends on all the others. */
export function lockSteps(transaction: Transaction): void {
  transaction.send('SELECT pg_advisory_xact_lock($1, 0)', [LOCK_SPACE.steps]);
}

/** Shared by writers that add a child; exclusive for one that moves a subtree. */
export function lockTrees(transaction: Transaction, mode: 'shared' | 'exclusive'): void {
  transaction.send(
    mode === 'shared' ? 'SELECT pg_advisory_xact_lock_shared($1, 0)' : 'SELECT pg_advisory_xact_lock($1, 0)',
    [LOCK_SPACE.trees],
  );
}

/** Advisory, because a new consumer has no row to lock yet. */
export function lockConsumers(transaction: Transaction, uuids: readonly string[]): void {
  transaction.send(
    `SELECT count(pg_advisory_xact_lock($1, bucket))
     FROM (SELECT DISTINCT uuid_hash(uuid) & $3 AS bucket FROM unnest($2::uuid[]) AS uuid ORDER BY bucket) AS buckets`,
    [LOCK_SPACE.consumer, uuids, CONSUMER_BUCKETS - 1],
  );
}

/**
 * A provider's row lock covers its inventories, usage, traits and aggregates. Read them in a later
 * statement: one that waited for the lock still sees the other tables as they were before it waited.
 * The providers on which `holders` have allocations or reservations are locked too. Returns those that exist.
 */
export async function lockProviders(
  transaction: Transaction,
  uuids: readonly string[],
  holders: readonly string[] = [],
): Promise<string[]> {
  const rows = await transaction.query<{ uuid: string }>(
    `SELECT uuid FROM providers WHERE uuid = ANY ($1::uuid[] || ${providersOfConsumers('$2')}) ORDER BY uuid FOR UPDATE`,
    [uuids, holders],
  );
  return rows.map(({ uuid }) => uuid);
}

/** For the rare change that reaches into every provider. Reads go on meanwhile. */
export function lockAllProviders(transaction: Transaction): void {
  transaction.send('LOCK TABLE providers IN EXCLUSIVE MODE');
}

/** Every write to the ledger needs one of these tables. Reads go on meanwhile. */
export function lockWholeLedger(transaction: Transaction): void {
  transaction.send("SET LOCAL lock_timeout = '60s'; LOCK TABLE resource_classes, traits, providers IN EXCLUSIVE MODE");
}
