import type { Attempt, Step } from '../api/schemas.ts';
import { isExpected } from '../frontend/errors.ts';
import type { Link } from './link.ts';
import { pause } from './pause.ts';

const RENEWALS_A_LEASE = 3;
const SHORTEST_LEASE_SECONDS = 1;

export interface Grant {
  readonly step: Step;
  readonly lease: string;
  readonly seconds: number;
  /** By performance.now(). The server's count began later, so the lease cannot end there before it does here. */
  readonly askedAt: number;
}

/** Renews a lease until it is released. Once it has run out the step may be another's, whether Berth says so or not. */
export class HeldLease {
  readonly #link: Link;
  readonly #grant: Grant;
  readonly #onLost: (why: string) => void;
  readonly #over = new AbortController();
  #expiry: NodeJS.Timeout | undefined;

  constructor(link: Link, grant: Grant, onLost: (why: string) => void) {
    this.#link = link;
    this.#grant = grant;
    this.#onLost = onLost;
    this.#countFrom(grant.askedAt);
    void this.#keep();
  }

  async renew(attempt?: Attempt, seconds: number = this.#grant.seconds): Promise<void> {
    const { step, lease } = this.#grant;
    try {
      await this.#link.persist(async (client) => {
        const askedAt = performance.now();
        await client.renewLease(step.id, { lease, lease_seconds: seconds, attempt });
        this.#countFrom(askedAt);
      }, this.#over.signal);
    } catch (error) {
      if (!isExpected(error)) throw error;
      this.#lose(error.message);
    }
  }

  /** Lets the step be offered again at once, with its hold. If Berth is away, the lease runs out by itself. */
  handBack(attempt: Attempt | undefined): Promise<void> {
    this.release();
    return this.renew(attempt, SHORTEST_LEASE_SECONDS);
  }

  release(): void {
    clearTimeout(this.#expiry);
    this.#over.abort();
  }

  async #keep(): Promise<void> {
    while (await pause((this.#grant.seconds * 1000) / RENEWALS_A_LEASE, this.#over.signal)) await this.renew();
  }

  #countFrom(askedAt: number): void {
    if (this.#over.signal.aborted) return;
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(
      () => this.#lose('The lease ran out before it could be renewed.'),
      Math.max(0, askedAt + this.#grant.seconds * 1000 - performance.now()),
    );
  }

  #lose(why: string): void {
    if (this.#over.signal.aborted) return;
    this.release();
    this.#onLost(why);
  }
}
