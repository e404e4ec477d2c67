import pLimit from 'p-limit';
import { Refusal } from '../../core/ledger/refusal.ts';

/** Writes that are stuck behind a lock must leave some room for reads. */
const SHARE_KEPT_FOR_READS = 1 / 8;

const LARGE_BODIES_AT_ONCE = 2;

/** Every queue in Berth holds requests in flight, so one bound here keeps them all from growing. */
export class Admission {
  /** A large body takes several times its size in memory until it is answered. The others wait unread. */
  readonly inTurnForLargeBody = pLimit(LARGE_BODIES_AT_ONCE);
  readonly #limit: number;
  #inFlight = 0;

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
}
