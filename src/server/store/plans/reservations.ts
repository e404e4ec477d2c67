// A reservation is made and read under its consumer's lock, and ends with its step.
import type { Allocation } from '../../../core/ledger/consumer.ts';
import { holdUuidFor, type Reservation } from '../../../core/ledger/holds.ts';
import { readConsumers } from '../claims/consumers.ts';
import type { Queryable, Transaction } from '../connection/session.ts';

export interface NewReservation extends Omit<Reservation, 'isRewritten'> {
  readonly consumer: string;
  readonly host: string;
}

/** The reservations of the consumers in a statement's parameter, as a JSON object by consumer. */
export const reservationsJson = (consumers: string): string => `(
  SELECT json_object_agg(consumer_uuid, json_build_object(
    'destination', destination_uuids, 'allocations', allocations,
    'isRewritten', NOT EXISTS (
      SELECT FROM consumers WHERE uuid = consumer_uuid AND (generation, created_at) = (kept.generation, kept.created_at))))
  FROM reservations AS kept WHERE consumer_uuid = ANY (${consumers}::uuid[]))`;

/** The providers that a write to the consumers in a statement's parameter may change, their holds' included. */
export const providersOfConsumers = (consumers: string): string => `ARRAY(
  SELECT provider_uuid FROM allocations WHERE consumer_uuid = ANY (${consumers}::uuid[])
  UNION ALL
  SELECT (held ->> 'provider')::uuid FROM reservations, json_array_elements(allocations) AS held
  WHERE consumer_uuid = ANY (${consumers}::uuid[]))`;

/** One that a consumer has already stays, so a step that is leased again remembers its first lease. */
export function insertReservations(transaction: Transaction, step: number, wanted: readonly NewReservation[]): void {
  transaction.send(
    `INSERT INTO reservations (consumer_uuid, step_id, host_uuid, destination_uuids, allocations, generation, created_at)
     SELECT uuid, $1, host, destination, allocations, generation, created_at
     FROM json_to_recordset($2) AS wanted (consumer uuid, host uuid, destination uuid[], allocations json)
       JOIN consumers ON uuid = consumer
     ON CONFLICT DO NOTHING`,
    [step, JSON.stringify(wanted)],
  );
}

export function deleteReservations(transaction: Transaction, step: number): void {
  transaction.send('DELETE FROM reservations WHERE step_id = $1', [step]);
}

/** Those of these consumers whose move is running. */
export async function readReserved(source: Queryable, consumers: readonly string[]): Promise<string[]> {
  const rows = await source.query<{ uuid: string }>(
    'SELECT consumer_uuid AS uuid FROM reservations WHERE consumer_uuid = ANY ($1::uuid[])',
    [consumers],
  );
  return rows.map(({ uuid }) => uuid);
}

/** What the holds of running steps take now, of the steps that lead to these hosts. */
export async function readLeasedHolds(source: Queryable, hosts: readonly string[]): Promise<Allocation[]> {
  const rows = await source.query<{ uuid: string }>(
    'SELECT consumer_uuid AS uuid FROM reservations WHERE host_uuid = ANY ($1::uuid[])',
    [hosts],
  );
  if (rows.length === 0) return [];
  const holds = await readConsumers(
    source,
    rows.map(({ uuid }) => holdUuidFor(uuid)),
  );
  return holds.flatMap(({ allocations }) => allocations);
}
