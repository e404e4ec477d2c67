// One worker at a time takes a plan's holds. Two would be correct, but each would choose every step again only to lose
// to the other. The turn is a lease, so another replica carries on if its holder dies.
import { randomUUID } from 'node:crypto';
import type { Database } from '../../store/connection/database.ts';
import { takeHoldingTurn } from '../../store/plans/plans.ts';

const TURN_SECONDS = 5;
const RENEW_EVERY_MS = 1000;

/** It says whether it got the turn, and so did the work. */
export async function inHoldingTurn(database: Database, plan: number, work: () => Promise<void>): Promise<boolean> {
  const worker = randomUUID();
  const keepFor = (seconds: number): Promise<boolean> => takeHoldingTurn(database, plan, worker, seconds);
  if (!(await keepFor(TURN_SECONDS))) return false;
  // A renewal that fails costs only some repeated work.
  let renewal: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => (renewal = keepFor(TURN_SECONDS).catch(() => false)), RENEW_EVERY_MS);
  try {
    await work();
    return true;
  } finally {
    clearInterval(timer);
    await renewal.then(() => keepFor(0)).catch(() => false);
  }
}
