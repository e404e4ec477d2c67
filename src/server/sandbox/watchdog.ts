import { STUCK_MS, WALL_MS } from './limits.ts';

type Limit = 'stuck' | 'wall';

/** Times one run from outside its worker. It starts paused: only the wall clock counts until `resume`. */
export class Watchdog {
  readonly #expire: (limit: Limit) => void;
  readonly #deadline = performance.now() + WALL_MS;
  #runningLeftMs = STUCK_MS;
  #resumedAt = 0;
  #timer: NodeJS.Timeout | undefined;
  #verdict: NodeJS.Immediate | undefined;

  constructor(expire: (limit: Limit) => void) {
    this.#expire = expire;
    this.#arm(Infinity);
  }

  resume(): void {
    this.#resumedAt = performance.now();
    this.#arm(this.#runningLeftMs);
  }

  pause(): void {
    this.#runningLeftMs -= performance.now() - this.#resumedAt;
    this.#arm(Infinity);
  }

  cancel(): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#verdict);
  }

  #arm(runningMs: number): void {
    this.cancel();
    const wallMs = this.#deadline - performance.now();
    const limit = runningMs < wallMs ? 'stuck' : 'wall';
    // If this thread was the one held up, the worker's report is waiting. It is read before an immediate runs.
    const expire = (): void => void (this.#verdict = setImmediate(this.#expire, limit));
    this.#timer = setTimeout(expire, Math.max(0, Math.min(runningMs, wallMs)));
  }
}
