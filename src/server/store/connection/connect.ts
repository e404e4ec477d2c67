import { readDatabaseUrl } from './database-url.ts';
import { Database } from './database.ts';

export interface DatabaseLocation {
  readonly databaseUrl?: string | undefined;
  readonly dataDir: string;
}

/** `flag` names where the URL came from, for a refusal. */
export async function openDatabase(
  { databaseUrl, dataDir }: DatabaseLocation,
  flag: string = '--database-url',
): Promise<Database> {
  if (databaseUrl === undefined) return (await import('./embedded.ts')).openEmbedded(dataDir);
  return new Database({ connectionString: readDatabaseUrl(databaseUrl, flag).connectionString });
}
