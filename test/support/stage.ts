// A small fleet that a test sets up afresh, and talks about by names.
import { randomUUID } from 'node:crypto';
import { addProvider, must } from './ledger.ts';

export const ROOMS = { n1: 'a', n2: 'a', n3: 'b', n4: 'b', n5: 'c', n6: 'c' };
export const threeRooms = (inventories = { VCPU: 8 }) =>
  Object.fromEntries(Object.entries(ROOMS).map(([name, room]) => [name, { inventories, labels: { room } }]));
export const alike = (count, inventories) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index + 1}`, { inventories }]));

/** `hosts` maps names to the options of addProvider, with `labels` and `state`. A `parent` is a name too. */
export async function setStage(api, hosts, policy = {}) {
  const stage = new Stage(api);
  await stage.clear();
  for (const [name, { labels, state, parent, ...rest }] of Object.entries(hosts)) {
    stage.uuids[name] = await addProvider(api, { name, parent: stage.uuids[parent], ...rest });
    if (labels ?? state) await must(api.patch(`/berth/v1/hosts/${name}`, { labels, state }));
  }
  await must(stage.setPolicy(policy));
  return stage;
}

export async function stageWithTemplates(api, templates, hosts = {}, policy = {}) {
  const stage = await setStage(api, hosts, policy);
  for (const { name } of (await stage.own('templates')).templates)
    await must(api.delete(`/berth/v1/templates/${name}`));
  for (const [name, template] of Object.entries(templates))
    await must(api.put(`/berth/v1/templates/${name}`, template));
  return stage;
}

class Stage {
  /** Of providers and consumers. */
  uuids = {};

  constructor(api) {
    this.api = api;
  }

  own = (path) => must(this.api.get(`/berth/v1/${path}`));
  uuid = (name) => (this.uuids[name] ??= randomUUID());
  nameOf = (uuid) => Object.keys(this.uuids).find((name) => this.uuids[name] === uuid) ?? uuid;

  async clear() {
    for (const { id } of (await this.own('plans')).plans.filter((plan) => ['running', 'paused'].includes(plan.state))) {
      const { steps } = await must(this.api.post(`/berth/v1/plans/${id}/cancel`));
      for (const step of steps.filter((each) => each.state === 'running'))
        await this.api.post(`/berth/v1/steps/${step.id}/result`, { outcome: 'succeeded', force: true });
    }
    for (const { uuid } of (await this.own('consumers')).consumers) await must(this.api.delete(`/allocations/${uuid}`));
    for (const { uuid } of (await this.own('hosts')).hosts) await must(this.api.delete(`/berth/v1/hosts/${uuid}`));
  }

  async setPolicy(policy) {
    return this.api.put('/berth/v1/policy', { ...policy, generation: (await this.own('policy')).generation });
  }

  async mark(state, ...names) {
    for (const name of names) await must(this.api.patch(`/berth/v1/hosts/${name}`, { state }));
  }

  /** `consumers` maps names to `{ VCPU }` and any of their fields. */
  body(consumers, fields = {}) {
    const entries = Object.entries(consumers).map(([name, { VCPU = 1, ...rest }]) => ({
      uuid: this.uuid(name),
      project_id: 'project',
      user_id: 'user',
      request: { resources: { VCPU } },
      ...rest,
    }));
    return { consumers: entries, ...fields };
  }

  place = (consumers, fields, api = this.api) => api.post('/berth/v1/placements', this.body(consumers, fields));

  /** Gives the hosts' names. */
  async placed(consumers, fields) {
    return (await must(this.place(consumers, fields))).placements.map(({ host }) => host.name);
  }

  /** Places them on one host, whatever the ranking, by closing the others for a moment. */
  async placeOn(host, consumers) {
    const { hosts } = await this.own('hosts');
    const others = hosts.filter(({ name, state }) => name !== host && state === 'active' && !name.startsWith('pool'));
    await this.mark('cordoned', ...others.map(({ name }) => name));
    await this.placed(consumers);
    await this.mark('active', ...others.map(({ name }) => name));
  }

  /** Each consumer's host, with a hold as "hold for NAME". */
  async whereabouts() {
    const nameOf = ({ uuid, labels }) =>
      labels['berth/held-for'] ? `hold for ${this.nameOf(labels['berth/held-for'])}` : this.nameOf(uuid);
    const { consumers } = await this.own('consumers');
    return Object.fromEntries(consumers.map((each) => [nameOf(each), each.hosts.map(({ name }) => name).join()]));
  }

  plan = (request) => must(this.api.post('/berth/v1/plans', request));
  start = ({ id }) => must(this.api.post(`/berth/v1/plans/${id}/start`));
  lease = (fields) => must(this.api.post('/berth/v1/steps/lease', { executor: 'test', ...fields }));
  report = ({ step, lease }, outcome = 'succeeded') =>
    this.api.post(`/berth/v1/steps/${step.id}/result`, { lease, outcome });

  /** Starts a plan, reports success for each step, and gives the plan as it ends. */
  async carryOut(plan) {
    await this.start(plan);
    for (let taken; (taken = await this.lease({ plan: plan.id })).step;) await must(this.report(taken));
    return this.own(`plans/${plan.id}`);
  }

  /** Such as "vm1 n1>n2", with those that move as one joined by "+". */
  describe = ({ steps }) =>
    steps.map(({ consumers }) =>
      consumers
        .map(({ uuid, from, to }) => `${this.nameOf(uuid)} ${from.name}>${to?.name ?? 'stop'}`)
        .toSorted()
        .join(' + '),
    );
}
