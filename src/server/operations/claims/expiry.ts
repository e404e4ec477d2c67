// Claims that expire: their renewal, and the work between requests that releases them.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'winston';
import type { Renewed } from '../../../api/schemas.ts';
import { applyRelease } from '../../../core/ledger/claims.ts';
import { migrationOf } from '../../../core/ledger/stand-ins.ts';
import { unique, groupBy } from '../../../support/collections.ts';
import { plural } from '../../../support/text.ts';
import { readAbsent, readMigrationsOf } from '../../store/claims/consumers.ts';
import { beat, hasExpiries, readExpiries, renewExpiries, takeExpired } from '../../store/claims/expiries.ts';
import { lockLedger, saveLedger, scopeOfConsumers } from '../../store/claims/ledger.ts';
import { Database } from '../../store/connection/database.ts';
import { DatabaseUnavailable } from '../../store/connection/errors.ts';
import { lockConsumers } from '../../store/locks.ts';
import type { Service } from '../service.ts';

const LOOK_EVERY_MS = 400;
const AT_ONCE = 1000;
const BERTH = { actor: 'berth', requestId: null };

export async function renewConsumers({ database }: Service, given: readonly string[]): Promise<Renewed> {
  const consumers = unique(given);
  const missed = await database.transaction((transaction) => renewExpiries(transaction, consumers, false));
  if (missed.length === 0) return { renewed: consumers.length, gone: [] };
  // Those whose release is under way are settled once their locks are free.
  return database.transaction(async (transaction) => {
    lockConsumers(transaction, missed);
    const left = await renewExpiries(transaction, missed, true);
    return { renewed: consumers.length - left.length, gone: await readAbsent(transaction, left) };
  });
}

export function expiriesOf({ database }: Service, consumers: readonly string[]): ReturnType<typeof readExpiries> {
  return readExpiries(database, consumers);
}

/** Runs until the signal. It has a loop of its own, since other upkeep can take seconds. */
export async function keepExpiring({ database }: Service, log: Logger, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    const released = await expireSome(database).catch((error: unknown) => {
      if (!(error instanceof DatabaseUnavailable)) log.error('Expiry failed.', { error: (error as Error).stack });
      return 0;
    });
    if (released < AT_ONCE / 2) await sleep(LOOK_EVERY_MS, undefined, { signal: stop }).catch(() => {});
  }
}

/** It says how many were due. */
async function expireSome(database: Database): Promise<number> {
  if (!(await hasExpiries(database))) return 0;
  const due = await database.transaction((transaction) => beat(transaction, AT_ONCE));
  if (due.length === 0) return 0;
  await database.transaction(async (transaction) => {
    const migrations = groupBy(await readMigrationsOf(transaction, due), migrationOf);
    const familyOf = (uuid: string): string[] => [uuid, ...(migrations.get(uuid) ?? []).map((each) => each.uuid)];
    const ledger = await lockLedger(transaction, [scopeOfConsumers(due.flatMap(familyOf))]);
    const history = (await takeExpired(transaction, due)).map(({ uuid, ttl_seconds: ttl }) => ({
      author: { ...BERTH, cause: `It expired: it was not renewed within ${plural(ttl, 'second')}.` },
      changes: familyOf(uuid).flatMap((each) => (ledger.consumers.has(each) ? applyRelease(ledger, each) : [])),
    }));
    saveLedger(transaction, ledger, history);
  });
  return due.length;
}
