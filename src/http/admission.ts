import { Refusal } from '../model/refusal.ts';

/** Every queue in Berth holds requests in flight, so one bound here keeps them all from growing. */
export class Admission {
  readonly #limit: number;
  #inFlight = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#inFlight >= this.#limit) {
      throw new Refusal(
        503,
        `Berth has ${this.#limit} requests in flight, which is its limit. Nothing was done; try again shortly.`,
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
