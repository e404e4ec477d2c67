// What a scrape reads from the database, beside the fleet in memory.
import type { AuditSummary, Coverage } from '../../api/schemas.ts';
import { listAudits } from '../store/audits.ts';
import { type JournalSize, readJournalSize } from '../store/journal/journal-size.ts';
import { readStepTally, type StepTally } from '../store/plans/step-tally.ts';
import type { BreachCount } from './scheduling/breach-counter.ts';
import type { Service } from './service.ts';
import { listSources, type StoredSource } from './sources/sources.ts';

export interface Readings {
  /** The last of each coverage, and the last of all. */
  readonly audits: Record<Coverage | 'any', AuditSummary | undefined>;
  readonly sources: readonly StoredSource[];
  readonly steps: StepTally;
  readonly journal: JournalSize;
  readonly breaches: BreachCount | undefined;
}

/** One query after another, so that a scrape does not take the connections that requests need. */
export async function takeReadings(service: Service): Promise<Readings> {
  const { database } = service;
  const latest = async (covers?: Coverage): Promise<AuditSummary | undefined> =>
    (await listAudits(database, { covers }, 1))[0];
  return {
    audits: { any: await latest(), ledger: await latest('ledger'), owners: await latest('owners') },
    sources: (await listSources(service)).sources,
    steps: await readStepTally(database),
    journal: await readJournalSize(database),
    breaches: await service.breaches.latest(),
  };
}
