import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'pg';

/** Polls until the condition holds. The test's own time limit bounds it. */
export async function until(condition) {
  for (let attempt = 0; attempt < 2000; attempt++) {
    if (await condition()) return;
    await sleep(25);
  }
  throw new Error(`never became true: ${condition}`);
}

/** Runs a statement in a transaction that stays open, as a slow replica or an admin's psql would. */
export async function holdOpen(store, sql) {
  const client = new Client(store.url);
  await client.connect();
  await client.query(`BEGIN; ${sql}`);
  return async () => {
    await client.query('COMMIT');
    await client.end();
  };
}

export const untilBlocked = (store) =>
  until(
    async () =>
      (await store.sql("SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"))
        .length > 0,
  );
