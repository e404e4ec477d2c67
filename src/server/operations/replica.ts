import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Database } from '../store/connection/database.ts';
import type { FleetMirror } from '../store/journal/fleet-mirror.ts';

/** What one `berth serve` process works with. None of it outlives the process but the database. */
export interface Replica {
  readonly database: Database;
  readonly mirror: FleetMirror;
  readonly scripts: Sandbox;
}
