import { Sandbox } from '../sandbox/sandbox.ts';
import type { Database } from '../store/connection/database.ts';
import { FleetMirror } from '../store/journal/fleet-mirror.ts';
import { ClaimBatcher } from './claims/claim-batcher.ts';
import type { Replica } from './replica.ts';
import { BreachCounter } from './scheduling/breach-counter.ts';
import { PlacementBatcher } from './scheduling/placement-batcher.ts';
import { UsageRecorder } from './usage/recorder.ts';

export type { Author } from '../store/journal/journal.ts';

export interface ServiceSettings {
  readonly randomizeCandidates: boolean;
  /** In seconds, how long a move that is reported as done may take to show in the ledger. */
  readonly moveWait: number;
}

/** What operations are given: the replica, its settings, and the queues that gather writes into batches. */
export interface Service extends Replica {
  readonly claims: ClaimBatcher;
  readonly placements: PlacementBatcher;
  readonly breaches: BreachCounter;
  readonly recorder: UsageRecorder;
  readonly settings: ServiceSettings;
}

export function createService(database: Database, settings: ServiceSettings): Service {
  const replica = { database, mirror: new FleetMirror(database), scripts: new Sandbox() };
  return {
    ...replica,
    settings,
    claims: new ClaimBatcher(replica),
    placements: new PlacementBatcher(replica),
    breaches: new BreachCounter(replica),
    recorder: new UsageRecorder(replica),
  };
}
