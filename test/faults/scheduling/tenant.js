// A tenant places consumers and releases them. Now and then it forgets one, which is left for the audit.
import { KINDS } from './caller.js';
import { CLASS, consumerUuid, GROUPS, PROJECT, requestOf, RULES } from './fleet.js';

/** All tenants together ask for about as much as the hosts have. */
const MOST_CONSUMERS = 7;

export class Tenant {
  #random;
  #caller;
  #platform;
  #consumers = [];

  constructor(random, caller, platform) {
    this.#random = random;
    this.#caller = caller;
    this.#platform = platform;
  }

  step() {
    return this.#consumers.length < this.#random.between(MOST_CONSUMERS - 3, MOST_CONSUMERS)
      ? this.#place()
      : this.#end();
  }

  async #place() {
    const random = this.#random;
    const shared = { rule: random.pick(RULES), group: random.between(1, GROUPS), order: this.#platform.nextOrder++ };
    const consumers = Array.from({ length: random.pick([1, 1, 2, 3]) }, (_, member) =>
      consumerUuid({ ...shared, member, size: random.between(1, 3) }),
    );
    const allowNewHosts = random.chance(0.25);
    const place = (repeats) =>
      this.#caller.write(
        consumers.length > 1 ? KINDS.placeGroup : KINDS.place,
        'POST /berth/v1/placements',
        { consumers: consumers.map(describe), allow_new_hosts: allowNewHosts },
        { consumers, allowNewHosts, repeats },
      );
    for (const uuid of consumers) this.#platform.owners.add(uuid);
    let write = await place();
    // With new hosts, a failed start may release the first placement, and a repeat would then rightly make a second.
    if (write.outcome === 'unknown' && !allowNewHosts) write = await place(write);
    // Those that may exist are released like any others.
    if (write.outcome !== 'refused' || write.effect.repeats) this.#consumers.push(...consumers);
    else for (const uuid of consumers) this.#platform.owners.delete(uuid);
  }

  /** Mostly the newest, so that the others live long enough to be moved. */
  async #end() {
    const random = this.#random;
    const index = random.chance(0.05) ? random.between(0, this.#consumers.length - 1) : -1;
    const [uuid] = this.#consumers.splice(index, 1);
    // Nova does not delete a server in the middle of its migration.
    await this.#platform.migrations.get(uuid);
    this.#platform.owners.delete(uuid);
    // An undo ignores the rules, so it could split a group that must stay together.
    if (requestOf(uuid).rule !== 'together' && random.chance(0.02)) return;
    await this.#caller.insist(KINDS.release, `DELETE /allocations/${uuid}`, undefined, { consumers: [uuid] });
  }
}

function describe(uuid) {
  const { rule, group, size } = requestOf(uuid);
  const request = { resources: { [CLASS]: size } };
  return { uuid, project_id: PROJECT, user_id: 'user', consumer_type: 'INSTANCE', labels: { rule, group }, request };
}
