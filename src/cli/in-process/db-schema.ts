import type { DatabaseLocation } from '../../server/store/connection/connect.ts';
import { migrate, refuseNewerSchema, schemaStatus } from '../../server/store/connection/migrations.ts';
import { printJson, say } from '../output/print.ts';
import { withDatabase } from './with-database.ts';

const EXIT_PENDING = 3;

export async function runMigrate(location: DatabaseLocation): Promise<void> {
  const applied = await withDatabase(location, migrate);
  for (const name of applied) say(`Applied ${name}`);
  say('The schema is up to date.');
}

export async function showStatus(options: DatabaseLocation & { json?: boolean }): Promise<void> {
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
