// Audits against the platform's list of owners, repairs, and sometimes undoes the repair.
import { setTimeout as sleep } from 'node:timers/promises';
import { KINDS } from './caller.js';
import { PROJECT } from './fleet.js';

/** Berth compares times in whole milliseconds, so the list is dated a little before it was made. */
const MARGIN_MS = 5;

export class Auditor {
  #random;
  #caller;
  #platform;

  constructor(random, caller, platform) {
    this.#random = random;
    this.#caller = caller;
    this.#platform = platform;
  }

  async step() {
    const { owners, nextOrder } = this.#platform;
    const audit = { listed: new Set(owners), nextOrder, removed: new Map(), undo: undefined };
    const asOf = new Date(Date.now() - MARGIN_MS).toISOString();
    // The list ages, so that the audit meets live consumers that it lacks.
    await sleep(this.#random.between(0, 500));
    const { outcome, body } = await this.#caller.insist(KINDS.audit, 'POST /berth/v1/audits', {
      owners: [...audit.listed],
      owners_as_of: asOf,
      min_age_seconds: 0,
      project_id: PROJECT,
      consumer_type: 'INSTANCE',
    });
    if (outcome === 'refused') return;
    const path = `/berth/v1/audits/${body.id}`;
    await this.#caller.insist(KINDS.repair, `POST ${path}/repair`, { max_deletions: 1000 }, { audit });
    if (this.#random.chance(0.4))
      audit.undo = await this.#caller.insist(KINDS.undo, `POST ${path}/undo`, undefined, { audit });
  }
}
