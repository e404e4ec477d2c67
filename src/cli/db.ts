import { Command } from 'commander';
import type { DatabaseLocation } from '../store/connect.ts';
import { migrate, refuseNewerSchema, schemaStatus } from '../store/migrations.ts';
import { databaseOptions } from './options.ts';
import { withDatabase } from './with-database.ts';

const EXIT_PENDING = 3;

export function dbCommand(): Command {
  const db = new Command('db').description('look after the database');
  db.command('migrate').description('bring the schema up to date, as serve does at start').action(runMigrate);
  db.command('status')
    .description(`list the migrations; exits ${EXIT_PENDING} if any is pending`)
    .option('--json', 'print JSON')
    .action(showStatus);
  for (const command of db.commands) for (const option of databaseOptions()) command.addOption(option);
  return db;
}

async function runMigrate(location: DatabaseLocation): Promise<void> {
  const applied = await withDatabase(location, migrate);
  for (const name of applied) console.log(`Applied ${name}`);
  console.log('The schema is up to date.');
}

async function showStatus(options: DatabaseLocation & { json?: boolean }): Promise<void> {
  const status = await withDatabase(options, schemaStatus);
  if (options.json) console.log(JSON.stringify(status, null, 2));
  else {
    for (const state of ['applied', 'pending', 'unknown'] as const) {
      for (const name of status[state]) console.log(`${state}  ${name}`);
    }
  }
  refuseNewerSchema(status);
  if (status.pending.length > 0) process.exitCode = EXIT_PENDING;
}
