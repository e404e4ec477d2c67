import { readdirSync } from 'node:fs';
import knex, { type Knex } from 'knex';
import { Failure } from '../../../support/failure.ts';
import { packageUrl, readPackageFile } from '../../../support/package-files.ts';
import { LOCK_SPACE } from '../locks.ts';
import type { Database } from './database.ts';
import { BULK_SETTINGS } from './session-settings.ts';

export interface SchemaStatus {
  readonly applied: string[];
  readonly pending: string[];
  /** Applied by a newer Berth. */
  readonly unknown: string[];
}

function migrationNames(): string[] {
  return readdirSync(packageUrl('db/migrations'))
    .filter((name) => name.endsWith('.sql'))
    .toSorted();
}

const migrationSource: Knex.MigrationSource<string> = {
  getMigrations: () => Promise.resolve(migrationNames()),
  getMigrationName: (name) => name,
  getMigration: (name) =>
    Promise.resolve({
      // Knex would take jsonb's ? operator for a binding.
      up: (transaction: Knex) => transaction.raw(readPackageFile(`db/migrations/${name}`).replaceAll('?', '\\?')),
      down: () => Promise.reject(new Failure('Migrations only go forward. Restore a backup to go back.')),
    }),
};

export function schemaStatus(database: Database): Promise<SchemaStatus> {
  return underMigrationLock(database, statusIn);
}

/** Applies what is pending, all or nothing, and returns the names. Replicas that start together take turns. */
export function migrate(database: Database): Promise<string[]> {
  return underMigrationLock(database, async (transaction) => {
    const status = await statusIn(transaction);
    refuseNewerSchema(status);
    if (status.pending.length > 0) await transaction.migrate.latest({ migrationSource });
    return status.pending;
  });
}

export function refuseNewerSchema({ unknown }: SchemaStatus): void {
  if (unknown.length === 0) return;
  throw new Failure(`The database is newer than this Berth, which does not know ${unknown.join(', ')}. Upgrade Berth.`);
}

async function statusIn(transaction: Knex.Transaction): Promise<SchemaStatus> {
  const known = migrationNames();
  const recorded: string[] = (await transaction.schema.hasTable('knex_migrations'))
    ? await transaction('knex_migrations').orderBy('id').pluck('name')
    : [];
  return {
    applied: recorded.filter((name) => known.includes(name)),
    pending: known.filter((name) => !recorded.includes(name)),
    unknown: recorded.filter((name) => !known.includes(name)),
  };
}

async function underMigrationLock<Result>(
  database: Database,
  work: (transaction: Knex.Transaction) => Promise<Result>,
): Promise<Result> {
  await database.ping();
  return knex({ client: 'pg', connectionPool: database.pool }).transaction(async (transaction) => {
    await transaction.raw(`${BULK_SETTINGS}; SET LOCAL lock_timeout = 0`);
    await transaction.raw('SELECT pg_advisory_xact_lock(?, 0)', [LOCK_SPACE.migration]);
    return work(transaction);
  });
}
