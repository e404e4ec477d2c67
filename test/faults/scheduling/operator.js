// An operator makes one plan after another, starts it, sometimes cancels it, and waits for its end.
import { setTimeout as sleep } from 'node:timers/promises';
import { KINDS } from './caller.js';
import { HOSTS, POOL, TEMPLATE } from './fleet.js';

export class Operator {
  #random;
  #caller;
  #onEnd;
  #waitForSteps;
  #turn;

  /** `onEnd` gets each plan's id as soon as the plan is known to have ended. */
  constructor(index, random, caller, { onEnd, waitForSteps }) {
    this.#turn = index;
    this.#random = random;
    this.#caller = caller;
    this.#onEnd = onEnd;
    this.#waitForSteps = waitForSteps;
  }

  step() {
    const jobs = [
      () => this.#empty('drain'),
      () => this.#carryOut({ goal: 'rebalance', select: POOL, max_moves: this.#random.pick([1, 1, 3]) }),
      () => this.#empty('recover'),
      () => this.#scaleIn(),
    ];
    return jobs[this.#turn++ % jobs.length]();
  }

  async #empty(goal) {
    const { name } = this.#random.pick(HOSTS);
    if (goal === 'recover') await this.#setState(name, 'down');
    await this.#carryOut({ goal, select: `@name=${name}` });
    await this.#setState(name, 'active');
  }

  async #scaleIn() {
    const { hosts } = await this.#caller.read(`/berth/v1/hosts?select=room%3D${TEMPLATE.room}`);
    const host = this.#random.pick(hosts.filter(({ state }) => state !== 'provisioning'));
    if (!host) return;
    // A claim landed while its machine was stopping. Left alone, it would count towards max_hosts for good.
    if (host.state === 'down')
      return void (await this.#caller.write(KINDS.hostState, `DELETE /berth/v1/hosts/${host.uuid}`));
    await this.#carryOut({ goal: 'drain', select: `@name=${host.name}` });
    await this.#carryOut({ goal: 'scale-in', select: POOL, empty_for_seconds: 0 });
  }

  #setState(host, state) {
    return this.#caller.insist(KINDS.hostState, `PATCH /berth/v1/hosts/${host}`, { state });
  }

  async #carryOut(request) {
    const { outcome, body: plan } = await this.#caller.insist(KINDS.propose, 'POST /berth/v1/plans', request);
    if (outcome === 'refused') return;
    const path = `/berth/v1/plans/${plan.id}`;

    await this.#caller.insist(KINDS.start, `POST ${path}/start`);
    if (this.#random.chance(0.2)) {
      await sleep(this.#random.between(0, 300));
      await this.#caller.insist(KINDS.cancel, `POST ${path}/cancel`);
    }
    await this.#waitForSteps(
      `plan ${plan.id} to end`,
      async () => (await this.#caller.read(path)).state !== 'running',
      200,
    );
    this.#onEnd(plan.id);
  }
}
