// Plans over consumers whose allocations somebody else moves.
import { setTimeout as sleep } from 'node:timers/promises';
import { useBerth } from '../../support/berth.ts';
import { claim, must, replacePart } from '../../support/ledger.ts';
import { computes, novaOn } from '../../support/nova-calls.ts';
import { alike, setStage } from '../../support/stage.ts';

const berth = useBerth(['--move-wait', '1s']);
const SOURCE = { n1: 8 };
const split = { name: 'split', kind: 'apart', select: 'app=db' };
const db = { labels: { app: 'db' } };
let stage;
let nova;

async function set(hosts, policy) {
  stage = await setStage(berth.api, hosts, policy);
  nova = novaOn(stage);
}
const drain = (host) => stage.plan({ goal: 'drain', select: `@name=${host}`, assume_same_resources: true });
const recover = () => stage.plan({ goal: 'recover', assume_same_resources: true });
const shown = (name) => stage.own(`consumers/${stage.uuids[name]}`);
const causes = ({ blockers }) => blockers.map(({ consumer, cause }) => `${stage.nameOf(consumer)} ${cause}`);

describe('a server that exactly fits its destination', () => {
  let plan;
  beforeEach(async () => {
    await set(computes(2));
    await nova.claim('vm', SOURCE);
    plan = await stage.start(await drain('n1'));
  });
  const now = () => stage.own(`plans/${plan.id}`);

  test('is offered the held room only once its step is leased, and only in that tree', async () => {
    expect([await nova.ask(8, 'n2'), (await nova.write({ vm: { n2: 8 } })).status]).toEqual([0, 409]);
    await stage.lease();
    expect([await nova.ask(8, 'n2'), await nova.ask(8)]).toEqual([1, 0]);
    expect((await stage.own(`explain?resources=VCPU:8&in_tree=${stage.uuids.n2}`)).fitting).toBe(1);
    expect((await nova.write({ stranger: { n2: 1 } })).status).toBe(409);
    expect((await stage.place({ placed: {} })).code).toBe('berth.no_fit');
  });

  test("takes its hold's place, and the step waits for the source to be freed", async () => {
    const taken = await stage.lease();
    await nova.park('vm', SOURCE);
    await nova.claim('vm', { n2: 8 });
    expect(await stage.whereabouts()).toEqual({ vm: 'n2', migration: 'n1' });
    const [{ state }] = await Promise.all([must(stage.report(taken)), sleep(250).then(nova.free)]);
    expect([state, await stage.whereabouts()]).toEqual(['succeeded', { vm: 'n2' }]);
    expect(await now()).toMatchObject({ state: 'done', goal_holds: true });
  });

  test('gets its hold back when it is rolled back, and can try again', async () => {
    const taken = await stage.lease();
    await nova.park('vm', SOURCE);
    await nova.claim('vm', { n2: 8 });
    await nova.back('vm', SOURCE);
    expect(await stage.whereabouts()).toEqual({ vm: 'n1', 'hold for vm': 'n2' });
    expect([(await nova.write({ stranger: { n2: 1 } })).status, await nova.ask(8, 'n2')]).toEqual([409, 1]);
    await nova.claim('vm', { n2: 8 });
    expect((await must(stage.report(taken))).state).toBe('succeeded');
  });

  test('is rolled back even if its hold no longer fits', async () => {
    await stage.lease();
    await nova.park('vm', SOURCE);
    await nova.claim('vm', { n2: 4 });
    await nova.claim('stranger', { n2: 4 });
    await nova.back('vm', SOURCE);
    expect(await stage.whereabouts()).toEqual({ vm: 'n1', stranger: 'n2' });
  });

  test.each([
    ['that Nova never began', async () => {}, { vm: 'n1' }, null],
    ['that Nova refused', () => nova.park('vm', SOURCE).then(() => nova.back('vm', SOURCE)), { vm: 'n1' }, null],
    ['that keeps its source', () => nova.claim('vm', { n1: 8, n2: 8 }), { vm: 'n1,n2' }, null],
    ['that has found no host yet', () => nova.park('vm', SOURCE), { migration: 'n1' }, 'migration'],
    [
      'that is not confirmed',
      () => nova.park('vm', SOURCE).then(() => nova.claim('vm', { n2: 8 })),
      { vm: 'n2', migration: 'n1' },
      'migration',
    ],
  ])('fails the step after a move %s, whatever the exit status', async (_, move, whereabouts, through) => {
    const taken = await stage.lease();
    await move();
    expect(await must(stage.report(taken))).toMatchObject({
      state: 'failed',
      note: expect.stringContaining('still holds n1'),
    });
    const found = Object.entries(await stage.whereabouts()).map(([name, hosts]) => [
      name,
      hosts.split(',').toSorted().join(),
    ]);
    expect(Object.fromEntries(found)).toEqual(whereabouts);
    expect(await now()).toMatchObject({
      state: 'incomplete',
      left: [{ consumer: stage.uuids.vm, through: through && { kind: through, uuid: stage.uuids.migration } }],
    });
  });

  test("is not moved on an admin's word either", async () => {
    const result = { outcome: 'succeeded', force: true };
    const step = await must(berth.api.post(`/berth/v1/steps/${plan.steps[0].id}/result`, result));
    expect([step.state, await stage.whereabouts()]).toEqual(['failed', { vm: 'n1' }]);
  });

  test('leaves no hold behind if it is rolled back after its step has ended', async () => {
    const taken = await stage.lease();
    await nova.park('vm', SOURCE);
    await nova.claim('vm', { n2: 8 });
    await must(stage.report(taken, 'failed'));
    await nova.back('vm', SOURCE);
    expect(await stage.whereabouts()).toEqual({ vm: 'n1' });
  });
});

test('a server that Nova takes to another host has left all the same', async () => {
  await set(computes(3));
  await nova.claim('vm', SOURCE);
  await stage.start(await drain('n1'));
  const taken = await stage.lease();
  await nova.claim('vm', { n3: 8 });
  expect(await must(stage.report(taken))).toMatchObject({
    state: 'succeeded',
    note: expect.stringContaining('not on n2'),
  });
  expect(await stage.whereabouts()).toEqual({ vm: 'n3' });
});

test.each([
  ['put back as it was', 'failed', 'n1', () => nova.park('vm', SOURCE).then(() => nova.back('vm', SOURCE))],
  ['only relabelled', 'succeeded', 'n2', () => must(berth.api.patch(`/berth/v1/consumers/${stage.uuids.vm}`, db))],
])("a consumer of Berth's own that is %s during its step has %s", async (_, state, host, meddle) => {
  await set(alike(2, { VCPU: 8 }));
  await stage.placed({ vm: { VCPU: 8 } });
  await stage.start(await drain('n1'));
  const taken = await stage.lease();
  await meddle();
  expect([(await must(stage.report(taken))).state, await stage.whereabouts()]).toEqual([state, { vm: host }]);
});

test('on a compute host, Berth moves what it has placed until somebody else has written it', async () => {
  await set(computes(3));
  await stage.placed({ vm: { VCPU: 8 } });
  expect((await stage.carryOut(await drain('n1'))).state).toBe('done');
  await nova.claim('vm', { n2: 8 });
  expect([(await stage.carryOut(await drain('n2'))).state, await stage.whereabouts()]).toEqual([
    'incomplete',
    { vm: 'n2' },
  ]);
});

describe('after an evacuation', () => {
  beforeEach(async () => {
    await set(computes(3), { rules: [split] });
    await stage.placed({ vm: { VCPU: 8, ...db } });
    await stage.mark('down', 'n1');
    await stage.start(await recover());
    const taken = await stage.lease();
    if ((await nova.ask(8, 'n2')) === 1) await nova.claim('vm', { n1: 8, n2: 8 });
    await must(stage.report(taken));
  });

  test('the recovery is done, though the dead host is still held', async () => {
    const [{ id }] = (await stage.own('plans')).plans;
    expect(await stage.own(`plans/${id}`)).toMatchObject({
      state: 'done',
      goal_holds: true,
      steps: [{ state: 'succeeded' }],
    });
    expect((await shown('vm')).request).toEqual({ resources: { VCPU: 8 } });
  });

  test('the share on the dead host blocks no later plan', async () => {
    const notes = [`1 consumer holds a live host too, and is taken as evacuated: ${stage.uuids.vm}.`];
    expect(await stage.start(await recover())).toMatchObject({ state: 'done', steps: [], blockers: [], notes });
    expect(await stage.plan({ goal: 'rebalance' })).toMatchObject({ blockers: [] });
    expect((await stage.own('resilience')).resilient).toBe(true);
    const plan = await stage.start(await drain('n2'));
    expect([stage.describe(plan), plan.blockers]).toEqual([['vm n2>n3'], []]);
    expect(plan.steps[0].consumers[0].to_allocations).toEqual({ [stage.uuids.n3]: { VCPU: 8 } });
  });

  test.each([undefined, '@name=n2'])('a second dead host is the next source, with select %s', async (select) => {
    await stage.mark('down', 'n2');
    const plan = await stage.start(await stage.plan({ goal: 'recover', select }));
    expect([stage.describe(plan), plan.steps[0].state, plan.blockers]).toEqual([['vm n2>n3'], 'pending', []]);
  });

  test('the old share is not taken for an evacuation from the new host', async () => {
    await stage.mark('cordoned', 'n1');
    await stage.mark('down', 'n2');
    const plan = await stage.start(await recover());
    expect([plan.state, plan.goal_holds, causes(plan)]).toEqual(['incomplete', false, ['vm two_hosts']]);
  });
});

describe('a recovery is incomplete', () => {
  beforeEach(() => set({ ...computes(2), pool: { inventories: { IPV4_ADDRESS: 8 } } }));

  test('if Nova claims the destination and then fails to rebuild', async () => {
    await nova.claim('vm', SOURCE);
    await stage.mark('down', 'n1');
    const { id } = await stage.start(await recover());
    const taken = await stage.lease();
    await nova.claim('vm', { n1: 8, n2: 8 });
    await must(stage.report(taken, 'failed'));
    expect(await stage.own(`plans/${id}`)).toMatchObject({ state: 'incomplete', goal_holds: false, left_count: 1 });
  });

  test('if a live host gives the consumer only some other class', async () => {
    const { n1, pool } = stage.uuids;
    await must(claim(berth.api, stage.uuid('vm'), { [n1]: { VCPU: 4 }, [pool]: { IPV4_ADDRESS: 1 } }));
    await stage.mark('down', 'n1');
    const plan = await stage.start(await recover());
    expect([plan.state, causes(plan)]).toEqual(['incomplete', ['vm in_motion']]);
  });
});

describe('labels and the stored request', () => {
  const request = { resources: { VCPU: 4 } };
  const source = { n1: 4 };
  beforeEach(async () => {
    await set(computes(2), { rules: [split] });
    await stage.placed({ vm: { VCPU: 4, ...db } });
  });
  const release = () => must(berth.api.delete(`/allocations/${stage.uuids.vm}`));
  const park = () => nova.park('vm', source);
  const back = () => nova.back('vm', source);
  const land = (hosts) => () => nova.claim('vm', hosts);

  test.each([
    ['a migration', [park, land({ n2: 4 }), () => nova.free()], request],
    ['a refused migration', [park, back], request],
    ['a roll-back', [park, land({ n2: 4 }), back], request],
    ['a resize', [park, land({ n2: 6 }), () => nova.free()], null],
    ['a reverted resize', [park, land({ n2: 6 }), back], request],
    ['shelving', [release, land({ n2: 4 })], request],
    ['shelving, and a return with other amounts', [release, land({ n2: 2 })], null],
    ['an evacuation and its clean-up', [land({ n1: 4, n2: 4 }), land({ n2: 4 })], request],
  ])('after %s', async (_, calls, expected) => {
    for (const call of calls) await call();
    const { labels, request: stored } = await shown('vm');
    expect([labels, stored]).toEqual([db.labels, expected]);
  });

  test('do not pass to a UUID that is placed anew', async () => {
    await release();
    await stage.placed({ vm: { VCPU: 2 } });
    await release();
    await nova.claim('vm', { n1: 2 });
    const { labels, request: stored } = await shown('vm');
    expect([labels, stored]).toEqual([{}, { resources: { VCPU: 2 } }]);
  });

  test('count for the rules while only the migration holds the host, after a restart too', async () => {
    await park();
    await berth.editDatabase('SELECT 1');
    stage.api = berth.api;
    expect(await stage.placed({ second: db })).toEqual(['n2']);
    expect((await stage.place({ third: db })).detail).toContain('2 have another member of rule split');
  });

  test('make no breach between a consumer and its own migration', async () => {
    await park();
    await nova.claim('vm', source);
    const policy = await stage.own('policy');
    expect((await must(berth.api.put('/berth/v1/policy?dry_run=true', policy))).breaches).toEqual([]);
  });

  test('take a change that was made while only the migration existed', async () => {
    await park();
    const labels = { 'berth/move': 'never' };
    await must(berth.api.post('/berth/v1/labels', { kind: 'consumers', select: 'app=db', labels }));
    await nova.claim('vm', { n2: 4 });
    expect(await shown('vm')).toMatchObject({ labels: { app: 'db', ...labels }, request });
  });

  test('are followed by the migration, until an admin says that it is none', async () => {
    const relabel = (name, labels) => berth.api.patch(`/berth/v1/consumers/${stage.uuids[name]}`, { labels });
    await park();
    await nova.claim('vm', { n2: 4 });
    await must(relabel('vm', { app: 'web' }));
    expect((await shown('migration')).labels).toMatchObject({ app: 'web', 'berth/migration-of': stage.uuids.vm });
    expect((await relabel('vm', { 'berth/migration-of': stage.uuids.migration })).status).toBe(400);
    expect((await must(relabel('migration', { 'berth/migration-of': null }))).labels).toEqual({ app: 'web' });
  });
});

test('no plan moves a migration, or a server in the middle of one', async () => {
  await set(computes(3));
  await nova.claim('vm', { n1: 4 });
  await nova.park('vm', { n1: 4 });
  await nova.claim('vm', { n2: 4 });
  const typed = stage.body({ imported: { VCPU: 4, consumer_type: 'MIGRATION' } }).consumers[0];
  await must(
    berth.api.post('/berth/v1/placements', {
      consumers: [{ ...typed, request: { ...typed.request, in_tree: stage.uuids.n1 } }],
    }),
  );
  for (const [host, blocked] of [
    ['n1', ['imported in_motion', 'vm in_motion']],
    ['n2', ['vm in_motion']],
  ]) {
    const plan = await drain(host);
    expect([plan.steps, causes(plan).toSorted()]).toEqual([[], blocked]);
  }
  expect((await stage.plan({ goal: 'rebalance', assume_same_resources: true })).steps).toEqual([]);
});

describe('a disabled compute', () => {
  const disable = (host) => must(replacePart(berth.api, stage.uuids[host], 'traits', ['COMPUTE_STATUS_DISABLED']));
  beforeEach(async () => {
    await set(alike(2, { VCPU: 8 }));
    await stage.placeOn('n1', { a: { VCPU: 4 }, b: { VCPU: 4 } });
  });

  test('is never chosen, and the refusal says so', async () => {
    await disable('n2');
    const words = expect.stringContaining('1 is disabled (COMPUTE_STATUS_DISABLED)');
    expect((await stage.place({ c: {} })).detail).toEqual(words);
    expect((await drain('n1')).blockers).toMatchObject([{ detail: words }, { detail: words }]);
    expect((await stage.plan({ goal: 'rebalance' })).steps).toEqual([]);
    expect(await stage.own('headroom?resources=VCPU:1')).toMatchObject({ count: 0, summary: words });
    expect([(await stage.own('resilience')).resilient, await nova.ask(1)]).toEqual([false, 1]);
  });

  test('fails the steps that lead to it', async () => {
    const plan = await stage.start(await drain('n1'));
    await disable('n2');
    expect((await stage.carryOut(plan)).steps[0]).toMatchObject({
      state: 'failed',
      note: 'The destination n2 is disabled.',
    });
  });
});
