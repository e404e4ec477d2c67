import { Failure } from '../model/failure.ts';
import { Database } from './database.ts';

const POOL_SIZE = 16;

export interface DatabaseLocation {
  readonly databaseUrl?: string | undefined;
  readonly dataDir: string;
}

export async function openDatabase({ databaseUrl, dataDir }: DatabaseLocation): Promise<Database> {
  if (databaseUrl === undefined) return (await import('./embedded.ts')).openEmbedded(dataDir);
  // The URL may hold a password, so the message does not repeat it.
  if (!/^postgres(ql)?:\/\//.test(databaseUrl)) {
    throw new Failure('--database-url must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.');
  }
  return new Database({ connectionString: databaseUrl, max: POOL_SIZE });
}
