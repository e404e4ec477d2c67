import { useBerth, useReplicas } from '../../support/berth.ts';
import { claim, must, tally, times } from '../../support/ledger.ts';
import { alike, stageWithTemplates } from '../../support/stage.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { until } from '../../support/waiting.ts';

const berth = useBerth();
const grow = { allow_new_hosts: true };
const small = { inventories: { VCPU: 8 }, cost: 1, max_hosts: 2, labels: { room: 'a' } };
const large = {
  inventories: { VCPU: 32 },
  cost: 3,
  max_hosts: 1,
  labels: { room: 'b' },
  children: [{ name: '{host}-gpu', inventories: { PGPU: 1 } }],
};

const fleetOf = async (stage) =>
  (await stage.own('hosts')).hosts.map(({ name, template, state }) => `${template ?? name} ${state}`);
const kindOf = ([name]) => name.replace(/-.*/, '');

test('a real host comes first, then one that is starting, then the cheapest template that fits', async () => {
  const stage = await stageWithTemplates(berth.api, { small, large }, alike(1, { VCPU: 2 }));
  expect(await stage.placed({ a: { VCPU: 2 } }, grow)).toEqual(['n1']);
  expect((await stage.place({ b: {} })).code).toBe('berth.no_fit');
  expect(kindOf(await stage.placed({ b: {} }, { ...grow, dry_run: true }))).toBe('small');
  expect(await fleetOf(stage)).toEqual(['n1 active']);

  const first = await stage.placed({ b: { VCPU: 4 } }, grow);
  expect((await stage.place({ c: {} })).detail).toContain('1 is provisioning');
  expect(await stage.placed({ c: { VCPU: 4 } }, grow)).toEqual(first);
  expect(await stage.placed({ b: { VCPU: 4 } }, grow)).toEqual(first);
  expect(kindOf(await stage.placed({ d: { request: { resources: { VCPU: 1, PGPU: 1 } } } }, grow))).toBe('large');
  expect(await fleetOf(stage)).toEqual(['large provisioning', 'n1 active', 'small provisioning']);
  expect((await stage.place({ e: { VCPU: 32 } }, grow)).detail).toContain(
    'Template small gives a host that does not fit the request. Template large has reached its max_hosts of 1.',
  );

  const taken = await stage.lease();
  expect(taken.step).toMatchObject({
    kind: 'start_host',
    goal: 'grow',
    host: { name: first[0], template: 'small', labels: small.labels },
  });
  await must(stage.report(taken));
  expect(await fleetOf(stage)).toEqual(['large provisioning', 'n1 active', 'small active']);
});

test('new hosts are under the same rules, and a group that cannot be whole starts none', async () => {
  const rules = [{ name: 'zones', kind: 'apart', select: 'app', across: 'room' }];
  const stage = await stageWithTemplates(berth.api, { small, large }, {}, { rules });
  const vm = { labels: { app: 'web' } };
  expect((await stage.place({ a: vm, b: vm, c: vm }, grow)).code).toBe('berth.no_fit');
  expect(await fleetOf(stage)).toEqual([]);
  expect((await stage.placed({ a: vm, b: vm }, grow)).map((name) => kindOf([name])).toSorted()).toEqual([
    'large',
    'small',
  ]);
});

test.each([
  ['fails', 900, async (stage) => must(stage.report(await stage.lease(), 'failed')), 'failed.'],
  ['times out', 1, async (stage) => until(async () => (await fleetOf(stage)).length === 0), 'did not start in time.'],
])('a start that %s removes the host, releases its consumers and queues a stop', async (_, seconds, end, words) => {
  const stage = await stageWithTemplates(berth.api, { large: { ...large, start_timeout_seconds: seconds } });
  const [name] = await stage.placed({ a: {}, b: {} }, grow);
  await end(stage);
  expect([await fleetOf(stage), await stage.whereabouts()]).toEqual([[], {}]);
  expect((await stage.own(`events?consumer=${stage.uuids.b}`)).events.at(-1)).toMatchObject({
    kind: 'consumer.deleted',
    cause: expect.stringContaining(words),
  });
  const taken = await stage.lease();
  expect(taken.step).toMatchObject({ kind: 'stop_host', host: { name } });
  expect((await must(stage.report(taken))).state).toBe('succeeded');
});

test('a host that was put into service by hand outlasts its start', async () => {
  const stage = await stageWithTemplates(berth.api, { small });
  const [name] = await stage.placed({ a: {} }, grow);
  const taken = await stage.lease();
  await stage.mark('active', name);
  expect((await must(stage.report(taken, 'failed'))).note).toContain('by hand, so it stays');
  expect([await stage.whereabouts(), (await stage.lease()).open]).toEqual([{ a: name }, 0]);
});

test.each([
  ['retired', (uuid) => berth.api.delete(`/berth/v1/hosts/${uuid}`)],
  ["deleted through Placement's routes", (uuid) => berth.api.delete(`/resource_providers/${uuid}`)],
])('a machine whose host is %s while it starts is stopped', async (_, remove) => {
  const stage = await stageWithTemplates(berth.api, { small });
  const [name] = await stage.placed({ a: {} }, grow);
  const taken = await stage.lease();
  await must(berth.api.delete(`/allocations/${stage.uuids.a}`));
  await must(remove(taken.step.host.uuid));
  expect(await must(stage.report(taken))).toMatchObject({
    state: 'failed',
    note: `${name} was removed while it started.`,
  });
  expect((await stage.lease()).step).toMatchObject({ kind: 'stop_host', host: { name } });
});

test('a failed start releases the whole of an all-or-none placement, and nobody else', async () => {
  const stage = await stageWithTemplates(berth.api, { small }, alike(1, { VCPU: 5 }));
  await stage.placed({ before: {} });
  expect((await stage.placed({ a: { VCPU: 4 }, b: { VCPU: 8 } }, grow)).map((name) => kindOf([name]))).toEqual([
    'n1',
    'small',
  ]);
  expect((await must(stage.report(await stage.lease(), 'failed'))).note).toContain(stage.uuids.a);
  expect(await stage.whereabouts()).toEqual({ before: 'n1' });
});

test('a stop waits for an executor that may still be starting the host', async () => {
  const stage = await stageWithTemplates(berth.api, { small });
  await stage.placed({ a: {} }, grow);
  const { step } = await stage.lease({ lease_seconds: 3600 });
  await must(berth.api.post(`/berth/v1/steps/${step.id}/result`, { outcome: 'failed', force: true }));
  expect(await stage.lease()).toEqual({ step: null, lease: null, open: 1 });
});

describe('scale-in', () => {
  const now = { goal: 'scale-in', empty_for_seconds: 0 };
  let stage;
  let host;
  beforeEach(async () => {
    stage = await stageWithTemplates(berth.api, { small }, { fixed: { inventories: { DISK_GB: 1 } } });
    await stage.placed({ stays: { VCPU: 8 } }, grow);
    host = (await must(stage.place({ goes: {} }, grow))).placements[0].host;
    for (let taken; (taken = await stage.lease()).step;) await must(stage.report(taken));
    await must(berth.api.delete(`/allocations/${stage.uuids.goes}`));
  });
  const stateNow = async () => (await berth.api.get(`/berth/v1/hosts/${host.uuid}`)).body.state;
  const claimOnIt = () => must(claim(berth.api, stage.uuid('direct'), { [host.uuid]: { VCPU: 1 } }));

  test('stops only template hosts that have stood empty long enough', async () => {
    expect((await stage.plan({ goal: 'scale-in' })).steps).toEqual([]);
    const plan = await stage.start(await stage.plan(now));
    expect([plan.steps.map((step) => step.host.name), await stateNow()]).toEqual([[host.name], 'cordoned']);
    await stage.carryOut(plan);
    expect(await fleetOf(stage)).toEqual(['fixed active', 'small active']);
  });

  test('spares a host that is taken before the start, or before the lease', async () => {
    const [early, late] = [await stage.plan(now), await stage.plan(now)];
    await claimOnIt();
    expect([(await stage.start(early)).steps[0].state, await stateNow()]).toEqual(['failed', 'active']);
    await must(berth.api.delete(`/allocations/${stage.uuids.direct}`));
    await stage.start(late);
    await claimOnIt();
    expect([(await stage.carryOut(late)).steps[0].state, await stateNow()]).toEqual(['failed', 'active']);
  });

  test('is incomplete if the stop of a host that was retired meanwhile fails', async () => {
    const { id } = await stage.start(await stage.plan(now));
    const taken = await stage.lease();
    await must(berth.api.delete(`/berth/v1/hosts/${host.uuid}`));
    await must(stage.report(taken, 'failed'));
    const unmet = `${host.name} is gone from the fleet, but may still be running.`;
    expect(await stage.own(`plans/${id}`)).toMatchObject({ state: 'incomplete', unmet });
  });

  test('never drops a claim that came while the host was stopping', async () => {
    await stage.start(await stage.plan(now));
    const taken = await stage.lease();
    await claimOnIt();
    expect([(await must(stage.report(taken))).state, await stateNow()]).toEqual(['failed', 'down']);
  });

  test('that is cancelled gives the host back', async () => {
    const { id } = await stage.start(await stage.plan(now));
    await must(berth.api.post(`/berth/v1/plans/${id}/cancel`));
    expect(await stateNow()).toBe('active');
  });
});

async function expectThrift(api, maxHosts, placed) {
  const stage = await stageWithTemplates(api(0), { small: { ...small, max_hosts: maxHosts } });
  const answers = await times(100, (index) => stage.place({ [`vm${index}`]: {} }, grow, api(index)));
  const hosts = Math.ceil(placed / 8);
  expect([tally(answers)[200], (await fleetOf(stage)).length, (await stage.lease()).open]).toEqual([
    placed,
    hosts,
    hosts,
  ]);
}
const CROWDS = [
  [50, 100],
  [5, 40],
];

test.each(CROWDS)('100 requests at once, with max_hosts %i, start only the hosts for %i', (most, placed) =>
  expectThrift(() => berth.api, most, placed),
);

describeOnPostgres('through two replicas', () => {
  const replica = useReplicas();
  test.each(CROWDS)('100 requests at once, with max_hosts %i, start only the hosts for %i', (most, placed) =>
    expectThrift(replica, most, placed),
  );
});
