import { Command } from 'commander';
import type { CopyOptions } from '../in-process/db-copy.ts';
import { type DatabaseFlags, databaseOptions } from '../options.ts';

// The work is loaded on demand, so that the other commands start quickly.
export function dbCommand(): Command {
  const db = new Command('db').description('look after the database');
  db.command('migrate')
    .description('bring the schema up to date, as serve does at start')
    .action(async (options: DatabaseFlags) => (await import('../in-process/db-schema.ts')).runMigrate(options));
  db.command('status')
    .description('list the migrations; exits 3 if any is pending')
    .option('--json', 'print JSON')
    .action(async (options: DatabaseFlags) => (await import('../in-process/db-schema.ts')).showStatus(options));
  db.command('copy')
    .description('copy every table into an empty PostgreSQL database')
    .requiredOption('--to <url>', 'the PostgreSQL database to fill')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  berth db copy --data-dir ./berth-data --to postgresql://berth@db/berth')
    .action(async (options: CopyOptions) => (await import('../in-process/db-copy.ts')).runCopy(options));
  for (const command of db.commands) for (const option of databaseOptions()) command.addOption(option);
  return db;
}
