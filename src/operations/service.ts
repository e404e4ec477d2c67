import type { Database } from '../store/database.ts';
import { FleetMirror } from '../store/fleet-mirror.ts';
import { ClaimDesk } from './claims.ts';

export type { Author } from '../store/journal.ts';

export interface ServiceSettings {
  readonly randomizeCandidates: boolean;
}

/** What a running replica has. None of it outlives the process but the database. */
export interface Service {
  readonly database: Database;
  readonly mirror: FleetMirror;
  readonly claims: ClaimDesk;
  readonly settings: ServiceSettings;
}

export function createService(database: Database, settings: ServiceSettings): Service {
  return { database, settings, mirror: new FleetMirror(database), claims: new ClaimDesk(database) };
}
