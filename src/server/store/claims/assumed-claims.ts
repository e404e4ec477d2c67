// Saves claims that were decided on an assumed ledger (core/fleet/assumed-ledger.ts), all or none, in one round trip.
import type { Draw } from '../../../core/fleet/assumed-ledger.ts';
import type { Ledger } from '../../../core/ledger/claims.ts';
import { withUsed } from '../../../core/ledger/inventory.ts';
import { INVENTORY_FIELDS } from '../../../core/ledger/provider-comparison.ts';
import { zip } from '../../../support/collections.ts';
import type { Database } from '../connection/database.ts';
import { queryOne } from '../connection/session.ts';
import { consumerEntries, insertJournalSql, journalRows, type AuthoredChanges } from '../journal/journal.ts';
import { STAMP_JSON, type OwnWrite, type Stamp } from '../journal/own-writes.ts';
import { lockConsumers, lockProviders } from '../locks.ts';
import { allocationRows, consumerRows, insertAllocationsSql, insertConsumersSql } from './consumers.ts';

const SETTINGS = INVENTORY_FIELDS.join(', ');

/** The JSON in a parameter, or nothing at all if an assumption is wrong. */
const ifSound = (rows: string): string => `(SELECT ${rows}::json FROM sound)`;

/** A provider's `xmax` is this transaction if the statement before has locked it. One that has been created since is not. */
const SAVE = `
  WITH draw AS MATERIALIZED (
    SELECT * FROM unnest($1::uuid[], $2::text[], $3::bigint[], $4::float8[],
      $5::integer[], $6::integer[], $7::integer[], $8::integer[], $9::integer[], $10::float8[])
    WITH ORDINALITY AS draw (provider_uuid, resource_class, amount, most_used, ${SETTINGS}, position)),
  sound AS MATERIALIZED (
    SELECT WHERE cardinality($1) = (
        SELECT count(*) FROM draw JOIN inventories USING (provider_uuid, resource_class, ${SETTINGS})
        WHERE used BETWEEN 0 AND most_used)
      AND cardinality($11::uuid[]) = (
        SELECT count(*) FROM providers WHERE uuid = ANY ($11) AND xmax = pg_current_xact_id_if_assigned()::xid)
      AND NOT EXISTS (SELECT FROM consumers WHERE uuid = ANY ($13::uuid[]))
      AND NOT EXISTS (SELECT FROM former_consumers WHERE uuid = ANY ($13))
      AND NOT EXISTS (SELECT FROM reservations WHERE consumer_uuid = ANY ($13))
      AND NOT EXISTS (SELECT FROM quotas WHERE project_id = ANY ($14::text[]))),
  counted AS (
    UPDATE inventories SET used = used + amount FROM draw
    WHERE (inventories.provider_uuid, inventories.resource_class) = (draw.provider_uuid, draw.resource_class)
      AND EXISTS (SELECT FROM sound)
    RETURNING position, used),
  advanced AS (
    UPDATE providers SET generation = generation + claims, updated_at = now()
    FROM unnest($11, $12::integer[]) WITH ORDINALITY AS claimed (uuid, claims, position)
    WHERE providers.uuid = claimed.uuid AND EXISTS (SELECT FROM sound)
    RETURNING position, generation),
  created AS (${insertConsumersSql(ifSound('$15'))}),
  allocated AS (${insertAllocationsSql(ifSound('$16'))}),
  journalled AS (${insertJournalSql(ifSound('$17'))})
  SELECT to_json(ARRAY(SELECT used FROM counted ORDER BY position)) AS used,
    to_json(ARRAY(SELECT generation FROM advanced ORDER BY position)) AS generations, ${STAMP_JSON} AS stamp`;

interface Saved {
  readonly used: number[];
  readonly generations: number[];
  readonly stamp: Stamp;
}

/** Undefined if an assumption was wrong, in which case nothing is written. */
export async function saveAssumed(
  database: Database,
  ledger: Ledger,
  draws: readonly Draw[],
  history: readonly AuthoredChanges[],
): Promise<OwnWrite | undefined> {
  const [providers, consumers] = [[...ledger.providers.values()], [...ledger.consumers.values()]];
  const events = consumerEntries(history);
  // pg would quote and escape each.
  const numbers = (of: (draw: Draw) => number): string => `{${draws.map(of).join()}}`;
  const values = [
    draws.map(({ provider }) => provider.uuid),
    draws.map(({ resourceClass }) => resourceClass),
    numbers(({ amount }) => amount),
    numbers(({ mostUsed }) => mostUsed),
    ...INVENTORY_FIELDS.map((name) => numbers(({ inventory }) => inventory[name])),
    providers.map(({ uuid }) => uuid),
    providers.map(({ generation }) => generation),
    consumers.map(({ uuid }) => uuid),
    consumers.map(({ projectId }) => projectId),
    consumerRows(consumers),
    allocationRows(consumers),
    journalRows(events),
  ];
  // Nothing is waited for, so the commit goes out with the rest. It fails if any of them does.
  const { answers } = await database.transaction(async (transaction) => {
    lockConsumers(transaction, [...ledger.consumers.keys()]);
    const locking = lockProviders(transaction, [...ledger.providers.keys()]);
    const sent = Promise.all([locking, queryOne<Saved>(transaction, SAVE, values)]);
    sent.catch(() => {});
    return { answers: sent };
  });
  const [, saved] = await answers;
  if (saved.used.length === 0) return undefined;
  for (const [{ provider, resourceClass, inventory }, used] of zip(draws, saved.used))
    provider.inventories.set(resourceClass, withUsed(inventory, used));
  for (const [provider, generation] of zip(providers, saved.generations)) provider.generation = generation;
  return { stamp: saved.stamp, events, providers };
}
