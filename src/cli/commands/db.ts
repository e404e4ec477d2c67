import { Command } from 'commander';
import type { DatabaseLocation } from '../../server/store/connection/connect.ts';
import type { CopyOptions } from '../in-process/db-copy.ts';
import { databaseOptions } from '../options.ts';
import { printJson, say } from '../output/print.ts';

const EXIT_PENDING = 3;

// Loaded on demand, so that the other commands start quickly.
const load = async (): Promise<
  typeof import('../../server/store/connection/migrations.ts') & typeof import('../in-process/with-database.ts')
> => ({
  ...(await import('../../server/store/connection/migrations.ts')),
  ...(await import('../in-process/with-database.ts')),
});

export function dbCommand(): Command {
  const db = new Command('db').description('look after the database');
  db.command('migrate').description('bring the schema up to date, as serve does at start').action(runMigrate);
  db.command('status')
    .description(`list the migrations; exits ${EXIT_PENDING} if any is pending`)
    .option('--json', 'print JSON')
    .action(showStatus);
  db.command('copy')
    .description('copy every table into an empty PostgreSQL database')
    .requiredOption('--to <url>', 'the PostgreSQL database to fill')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  berth db copy --data-dir ./berth-data --to postgresql://berth@db/berth')
    .action(async (options: CopyOptions) => (await import('../in-process/db-copy.ts')).runCopy(options));
  for (const command of db.commands) for (const option of databaseOptions()) command.addOption(option);
  return db;
}

async function runMigrate(location: DatabaseLocation): Promise<void> {
  const { withDatabase, migrate } = await load();
  const applied = await withDatabase(location, migrate);
  for (const name of applied) say(`Applied ${name}`);
  say('The schema is up to date.');
}

async function showStatus(options: DatabaseLocation & { json?: boolean }): Promise<void> {
  const { withDatabase, schemaStatus, refuseNewerSchema } = await load();
  const status = await withDatabase(options, schemaStatus);
  if (options.json) printJson(status);
  else {
    for (const state of ['applied', 'pending', 'unknown'] as const) {
      for (const name of status[state]) say(`${state}  ${name}`);
    }
  }
  refuseNewerSchema(status);
  if (status.pending.length > 0) process.exitCode = EXIT_PENDING;
}
