// When usage history is brought up to date: between requests, and before a report.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'winston';
import { hostsIn } from '../../../core/fleet/hosts.ts';
import { sharingRuns } from '../../../support/pacing.ts';
import { DatabaseUnavailable } from '../../store/connection/errors.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { pruneJournal } from '../../store/journal/journal.ts';
import { lockProgress, type Progress, readProgress, saveProgress } from '../../store/usage/progress.ts';
import { pruneVersions } from '../../store/usage/provider-versions.ts';
import { pruneSegments } from '../../store/usage/segments.ts';
import type { Replica } from '../replica.ts';
import { recordUsage } from './record.ts';

/** Each round rewrites the end of every series that changed, so fewer rounds cost less. */
const INTERVAL_MS = 30_000;
const DAY_MS = 86_400_000;

export interface Retention {
  readonly journalDays: number;
  readonly usageDays: number;
}

export class UsageRecorder {
  /** Resolves once history has every change that was committed before this call. */
  readonly current: () => Promise<Progress>;
  readonly #replica: Replica;
  readonly #stopping = new AbortController();

  constructor(replica: Replica) {
    this.#replica = replica;
    this.current = sharingRuns(async () => {
      const hostOf = hostsIn(await replica.mirror.current());
      return replica.database.derive((transaction) => recordUsage(transaction, hostOf, this.#stopping.signal));
    });
  }

  /** Runs until the signal. The journal is pruned here, since only what history has followed may go. */
  async keepRecording({ journalDays, usageDays }: Retention, log: Logger, stop: AbortSignal): Promise<void> {
    const { database } = this.#replica;
    stop.addEventListener('abort', () => this.#stopping.abort());
    while (!stop.aborted) {
      try {
        const { completeFromMs } = await this.current();
        // By whole days, as pruning reads both tables through.
        const keptFromMs = (Math.floor(Date.now() / DAY_MS) - usageDays) * DAY_MS;
        if (completeFromMs < keptFromMs) await database.derive((transaction) => pruneUsage(transaction, keptFromMs));
        while (!stop.aborted && (await pruneJournal(database, journalDays)) > 0);
      } catch (error) {
        if (!stop.aborted && !(error instanceof DatabaseUnavailable))
          log.error('Recording usage failed.', { error: (error as Error).stack });
      }
      await sleep(INTERVAL_MS, undefined, { signal: stop }).catch(() => {});
    }
  }
}

/** Another replica may have done it meanwhile. */
async function pruneUsage(transaction: Transaction, keptFromMs: number): Promise<void> {
  lockProgress(transaction);
  const progress = await readProgress(transaction);
  if (!progress || progress.completeFromMs >= keptFromMs) return;
  pruneSegments(transaction, keptFromMs);
  pruneVersions(transaction, keptFromMs);
  saveProgress(transaction, { ...progress, completeFromMs: keptFromMs });
}
