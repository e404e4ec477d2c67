import type { ServerResponse } from 'node:http';
import pLimit from 'p-limit';
import { Refusal } from '../../core/ledger/refusal.ts';

/** Writes that are stuck behind a lock must leave some room for reads. */
const SHARE_KEPT_FOR_READS = 1 / 8;

const LARGE_BODIES_AT_ONCE = 2;
const MAX_WAITING = 1000;

/** Every queue in Berth holds requests in flight, so one bound here keeps them all from growing. */
export class Admission {
  /** A large body takes several times its size in memory until it is answered. The others wait unread. */
  readonly inTurnForLargeBody = pLimit(LARGE_BODIES_AT_ONCE);
  readonly #limit: number;
  #inFlight = 0;
  readonly #waits = new Set<AbortController>();
  #isClosing = false;

  constructor(limit: number) {
    this.#limit = limit;
  }

  async run<Result>(kind: 'read' | 'write', work: () => Promise<Result>): Promise<Result> {
    const limit = this.#limit - (kind === 'write' ? Math.floor(this.#limit * SHARE_KEPT_FOR_READS) : 0);
    if (this.#inFlight >= limit) {
      throw new Refusal(
        503,
        `Berth has ${this.#inFlight} requests in flight, and takes no ${kind} past ${limit}. Nothing was done; try again shortly.`,
        'berth.overloaded',
      );
    }
    this.#inFlight++;
    try {
      return await work();
    } finally {
      this.#inFlight--;
    }
  }

  /** For a request in flight that mostly waits. Those have a bound of their own, so that they keep out no others. */
  async aside<Result>(
    seconds: number,
    response: ServerResponse,
    work: (over: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    if (this.#waits.size >= MAX_WAITING)
      throw new Refusal(503, `${MAX_WAITING} requests are waiting already. Try again shortly.`, 'berth.overloaded');
    const wait = new AbortController();
    const end = (): void => wait.abort();
    const timer = setTimeout(end, this.#isClosing ? 0 : seconds * 1000);
    response.once('close', end);
    this.#waits.add(wait);
    this.#inFlight--;
    try {
      return await work(wait.signal);
    } finally {
      this.#inFlight++;
      this.#waits.delete(wait);
      clearTimeout(timer);
    }
  }

  /** So that a shutdown need not wait for them. */
  endWaits(): void {
    this.#isClosing = true;
    for (const wait of this.#waits) wait.abort();
  }
}
