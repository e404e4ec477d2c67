// An executor that sends each request to both replicas at once. Two `berth run` processes seldom ask in the same
// millisecond, so without it the steps would meet few races.
import { setTimeout as sleep } from 'node:timers/promises';
import { KINDS } from './caller.js';
import { LEASE_SECONDS } from './executors.js';

export class Rival {
  /** It leaves most steps to `berth run`, until the round is waiting for the last ones. */
  isHurrying = false;
  #caller;
  #platform;

  constructor(caller, platform) {
    this.#caller = caller;
    this.#platform = platform;
  }

  async step() {
    const request = { executor: 'rival', lease_seconds: LEASE_SECONDS };
    const answers = await this.#twice(KINDS.lease, 'POST /berth/v1/steps/lease', request, request);
    const grants = answers.map(({ body }) => body).filter((body) => body?.step);
    await Promise.all(grants.map((grant) => this.#carryOut(grant)));
    if (!this.isHurrying || grants.length === 0) await sleep(this.isHurrying ? 50 : 400);
  }

  async #carryOut({ step, lease }) {
    const result = { lease, outcome: (await this.#platform.run(step)) ? 'succeeded' : 'failed' };
    await this.#twice(KINDS.result, `POST /berth/v1/steps/${step.id}/result`, result, { ...result, step: step.id });
  }

  #twice(...write) {
    return Promise.all([this.#caller.write(...write), this.#caller.write(...write)]);
  }
}
