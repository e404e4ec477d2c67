// Workers of one project with a quota. They claim and place on several hosts, renew, and release or abandon their claims.
import { setTimeout as sleep } from 'node:timers/promises';
import { send } from './http.js';
import { waitFor } from './polling.js';
import { randomFor } from './random.js';
import { Caller } from './scheduling/caller.js';
import { CHECKS } from './verdicts.js';

export const LIMITED = 'limited';
export const QUOTA_HOSTS = [0, 1, 2, 3].map((index) => `0000000c-0000-4000-8000-00000000000${index}`);
export const KINDS = {
  claim: 'claim under quota',
  place: 'place with ttl',
  renew: 'renew claim',
  release: 'release limited',
};
export const CASES = { overQuota: 'writes refused by a quota', expired: 'claims that expired' };

const [CLASS, LIMIT, WORKERS, TTL_SECONDS] = ['SRIOV_NET_VF', 8, 10, 1];
const PREFIX = '7e000000';
const OWN_KINDS = new Set(Object.values(KINDS));

export class QuotaWorkload {
  #context;
  #caller;
  #count = 0;
  /** By the journal. */
  #live = new Set();
  /** By consumer: when it may expire at the earliest, by what Berth has acknowledged. */
  #safeUntilMs = new Map();

  constructor(context) {
    this.#context = context;
    this.#caller = new Caller(context.history, context.deployment.replicas);
    this.clients = Array.from({ length: WORKERS }, (_, n) => {
      const random = randomFor(`${context.seed}/worker ${n}`);
      return { step: () => this.#work(random) };
    });
  }

  async setUp() {
    const hosts = QUOTA_HOSTS.map((uuid, index) => ({ uuid, name: `limited-${index}`, inventories: { [CLASS]: 100 } }));
    for (const request of [
      { method: 'PUT', path: '/berth/v1/fleet', body: { hosts } },
      { method: 'PATCH', path: `/berth/v1/projects/${LIMITED}`, body: { limits: { [CLASS]: LIMIT } } },
    ]) {
      const answer = await send(this.#context.deployment.replicas[0].url, request);
      if (answer.status !== 200) throw new Error(`${request.path} got ${JSON.stringify(answer)}.`);
    }
  }

  /** Every claim that was abandoned must expire. A claim whose answer was lost may be left, and is released here. */
  async settle() {
    const { cluster } = this.#context.deployment;
    await waitFor(
      'the abandoned claims to expire',
      async () => (await cluster.sql('SELECT FROM expiries')).length === 0,
      100,
    );
    for (const { uuid } of await cluster.sql(`SELECT uuid FROM consumers WHERE project_id = '${LIMITED}'`))
      await this.#caller.insist(KINDS.release, `DELETE /allocations/${uuid}`);
  }

  made = ({ write, entries }) =>
    OWN_KINDS.has(write.kind) || entries.some(({ consumer }) => consumer?.startsWith(PREFIX));

  async check({ writes }, commits) {
    const { verdicts, tally, deployment } = this.#context;
    for (const { kind, outcome, entries, name, body } of writes.filter((write) => OWN_KINDS.has(write.kind))) {
      const expected = kind === KINDS.renew || outcome === 'refused' ? 0 : 1;
      if (outcome !== 'unknown')
        verdicts.compare(
          expected ? CHECKS.acknowledged : CHECKS.refused,
          `the entries of ${name}`,
          entries.length,
          expected,
        );
      if (body?.errors?.[0].code === 'berth.over_quota') tally.add(CASES.overQuota);
    }
    for (const { write, entries } of commits) for (const entry of entries) this.#replay(write, entry);
    const [{ held }] = await deployment.cluster.sql('SELECT held FROM quotas');
    verdicts.compare(CHECKS.counters, "the quota's count", held[CLASS] ?? 0, this.#live.size);
    this.#safeUntilMs.clear();
  }

  #replay(write, { kind, consumer, atMs }) {
    const { verdicts, tally } = this.#context;
    if (kind === 'consumer.created' && this.#live.add(consumer).size > LIMIT)
      verdicts.report(CHECKS.quotas, `${write.name} made it ${this.#live.size}`);
    if (kind !== 'consumer.deleted') return;
    if (!this.#live.delete(consumer)) verdicts.report(CHECKS.expiry, `${consumer} ended twice`);
    if (write.kind === KINDS.release) return;
    tally.add(CASES.expired);
    const earlyMs = (this.#safeUntilMs.get(consumer) ?? 0) - atMs;
    if (earlyMs > 0) verdicts.report(CHECKS.expiry, `${consumer} expired ${earlyMs} ms early`);
  }

  async #work(random) {
    const uuid = `${PREFIX}-0000-4000-8000-${`${this.#count++}`.padStart(12, '0')}`;
    const owner = { project_id: LIMITED, user_id: 'user' };
    const resources = { [CLASS]: 1 };
    const expires = random.chance(0.5);
    const write = await (expires
      ? this.#caller.write(KINDS.place, 'POST /berth/v1/placements', {
          consumers: [{ uuid, ...owner, ttl_seconds: TTL_SECONDS, request: { resources } }],
        })
      : this.#caller.write(KINDS.claim, `PUT /allocations/${uuid}`, {
          ...owner,
          allocations: { [random.pick(QUOTA_HOSTS)]: { resources } },
          consumer_generation: null,
          consumer_type: 'JOB',
        }));
    if (write.outcome === 'refused') return sleep(20);
    if (expires && write.outcome === 'acknowledged' && random.chance(0.2))
      return this.#renewAndAbandon(random, uuid, write);
    return void (await this.#caller.insist(KINDS.release, `DELETE /allocations/${uuid}`));
  }

  /** Some renewals come just as the claim is about to be released. */
  async #renewAndAbandon(random, uuid, placement) {
    this.#safeUntilMs.set(uuid, placement.sentMs + 1000 * TTL_SECONDS);
    for (let round = random.between(1, 2); round > 0; round--) {
      await sleep(random.between(600, 1400));
      const { outcome, body, sentMs } = await this.#caller.write(KINDS.renew, 'POST /berth/v1/consumers/renew', {
        consumers: [uuid],
      });
      if (outcome === 'acknowledged' && body.gone.length === 0)
        this.#safeUntilMs.set(uuid, sentMs + 1000 * TTL_SECONDS);
    }
  }
}
