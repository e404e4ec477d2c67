// How many breaches each rule has. That means reading every member of a rule, which a scrape cannot wait for. So a
// scrape starts a count if one is due, and takes the last that has finished.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { BreachFinder } from '../../../core/scheduling/breaches.ts';
import { entryOf } from '../../../support/collections.ts';
import { forEachPaced, paced } from '../../../support/pacing.ts';
import { scanMembers } from '../../store/claims/consumer-scans.ts';
import type { Database } from '../../store/connection/database.ts';
import { DatabaseUnavailable } from '../../store/connection/errors.ts';
import type { Replica } from '../replica.ts';

/** A count is followed by a rest this many times as long, so counting takes under 2% of a replica's time. */
const REST_FACTOR = 50;
/** A small fleet's count is done by then, and so is part of the scrape that started it. */
const PATIENCE_MS = 250;

interface Tally {
  readonly rule: string;
  readonly strict: boolean;
  breaches: number;
}

export interface BreachCount {
  readonly atMs: number;
  readonly rules: readonly Tally[];
}

export class BreachCounter {
  readonly #replica: Replica;
  readonly #closing = new AbortController();
  #last: BreachCount | undefined;
  #running: Promise<void> | undefined;
  #dueMs = 0;
  #failure: Error | undefined;

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  /** Undefined until the first count has finished. A bug in a count is thrown once, to the next caller. */
  async latest(): Promise<BreachCount | undefined> {
    const fleet = await this.#replica.mirror.current();
    if (!this.#running && performance.now() >= this.#dueMs) {
      this.#running = this.#refresh(fleet);
      await Promise.race([this.#running, sleep(PATIENCE_MS, undefined, { ref: false })]);
    }
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure;
    return this.#last;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#running;
  }

  async #refresh(fleet: Fleet): Promise<void> {
    const startMs = performance.now();
    try {
      this.#last = await countBreaches(this.#replica.database, fleet, this.#closing.signal);
    } catch (error) {
      // The next scrape finds out for itself whether the database is still away.
      if (!(error instanceof DatabaseUnavailable)) this.#failure = error as Error;
    }
    this.#dueMs = performance.now() + REST_FACTOR * (performance.now() - startMs);
    this.#running = undefined;
  }
}

async function countBreaches(database: Database, fleet: Fleet, closing: AbortSignal): Promise<BreachCount> {
  const [policy, atMs] = [fleet.latestPolicy, Date.now()];
  if (policy.rules.length === 0) return { atMs, rules: [] };
  // Two sources may each have a rule of one name, and those are counted together.
  const tallies = new Map<string, Tally>();
  const tallyOf = (rule: string, strict: boolean): Tally =>
    entryOf(tallies, `${strict} ${rule}`, () => ({ rule, strict, breaches: 0 }));
  const finder = new BreachFinder(fleet, policy, ({ rule, strict }) => tallyOf(rule, strict).breaches++);
  await database.snapshot((snapshot) =>
    forEachPaced(scanMembers(snapshot, fleet, policy.rules), (consumer) => {
      closing.throwIfAborted();
      finder.see(consumer);
    }),
  );
  await paced(finder.finish());
  // Rules that nobody breaks come last, where a bound cuts first.
  for (const { name, strict } of policy.rules) tallyOf(name, strict);
  return { atMs, rules: [...tallies.values()] };
}
