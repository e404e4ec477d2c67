// What a replica does between requests.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'winston';
import { pruneFormerConsumers } from '../store/claims/former-consumers.ts';
import { DatabaseUnavailable } from '../store/connection/errors.ts';
import { prunePlans } from '../store/plans/plans.ts';
import { advancePlans } from './plans/background-work.ts';
import type { Service } from './service.ts';

const CATCH_UP_INTERVAL_MS = 1_000;
const PRUNE_INTERVAL_MS = 60_000;

/** Runs until the signal. Catching up while idle keeps the first read after a burst of writes quick. */
export async function keepUp(service: Service, log: Logger, stop: AbortSignal): Promise<void> {
  let available = true;
  let nextPruneMs = 0;
  while (!stop.aborted) {
    try {
      await service.mirror.current();
      if (!available) log.info('The database is back.');
      available = true;
      if (Date.now() >= nextPruneMs) {
        // A batch each turn, for as long as there is one.
        if ((await pruneFormerConsumers(service.database)) === 0) nextPruneMs = Date.now() + PRUNE_INTERVAL_MS;
        await prunePlans(service.database);
      }
      await advancePlans(service);
    } catch (error) {
      if (!(error instanceof DatabaseUnavailable)) log.error('Upkeep failed.', { error: (error as Error).stack });
      else if (available) log.warn(`The database is unavailable: ${error.reason}`);
      available &&= !(error instanceof DatabaseUnavailable);
    }
    await sleep(CATCH_UP_INTERVAL_MS, undefined, { signal: stop }).catch(() => {});
  }
}
