import { Sandbox } from '../scheduling/script/sandbox.ts';
import type { Database } from '../store/database.ts';
import { FleetMirror } from '../store/fleet-mirror.ts';
import { ClaimDesk } from './claims.ts';
import { PlacementDesk } from './placements.ts';

export type { Author } from '../store/journal.ts';

export interface ServiceSettings {
  readonly randomizeCandidates: boolean;
  /** In seconds, how long a move that is reported as done may take to show in the ledger. */
  readonly moveWait: number;
}

/** What a running replica has. None of it outlives the process but the database. */
export interface Service {
  readonly database: Database;
  readonly mirror: FleetMirror;
  readonly claims: ClaimDesk;
  readonly placements: PlacementDesk;
  readonly scripts: Sandbox;
  readonly settings: ServiceSettings;
}

export function createService(database: Database, settings: ServiceSettings): Service {
  const means = { database, mirror: new FleetMirror(database), scripts: new Sandbox() };
  return { ...means, settings, claims: new ClaimDesk(database), placements: new PlacementDesk(means) };
}
