import { randomUUID } from 'node:crypto';
import { useBerth, useReplicas } from '../../support/berth.ts';
import { claim, must, times } from '../../support/ledger.ts';
import { alike, setStage } from '../../support/stage.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { until } from '../../support/waiting.ts';

const berth = useBerth();
const split = { name: 'split', kind: 'apart', select: 'app=db,@type=BERTH' };
const states = ({ steps }) => steps.map(({ state }) => state);
let stage;
let plan;

// a goes to n2 and b to n3.
beforeEach(async () => {
  stage = await setStage(berth.api, alike(4, { VCPU: 8 }), { rules: [split] });
  await stage.placeOn('n1', { a: { VCPU: 5, labels: { app: 'db' } }, b: { VCPU: 3 } });
  plan = await stage.plan({ goal: 'drain', select: '@name=n1' });
});
const now = () => stage.own(`plans/${plan.id}`);
const on = (host, more) => ({ ...more, request: { resources: { VCPU: 1 }, in_tree: stage.uuids[host] } });
const fill = (host, VCPU) => claim(berth.api, stage.uuid(`on ${host}`), { [stage.uuids[host]]: { VCPU } });

describe('a hold', () => {
  beforeEach(() => stage.start(plan));

  test('keeps the room and counts for the rules, but not for the project', async () => {
    await stage.start(plan);
    expect(await stage.whereabouts()).toEqual({ a: 'n1', b: 'n1', 'hold for a': 'n2', 'hold for b': 'n3' });
    expect((await fill('n2', 4)).status).toBe(409);
    expect((await stage.place({ c: on('n2', { labels: { app: 'db' } }) })).detail).toContain('rule split');
    expect((await must(berth.api.get('/usages?project_id=project'))).usages).toEqual({
      BERTH: { VCPU: 8, consumer_count: 2 },
    });
  });

  test('is no orphan and no breach', async () => {
    const owners = { owners: [stage.uuids.a, stage.uuids.b], owners_as_of: '2999-01-01T00:00:00Z', min_age_seconds: 0 };
    expect(await must(berth.api.post('/berth/v1/audits', owners))).toMatchObject({
      counts: { consumers: 4, too_young: 0 },
      findings: [],
    });
  });

  test('is swapped on success and released on failure, with events that say so', async () => {
    await must(stage.report(await stage.lease()));
    await must(stage.report(await stage.lease(), 'failed'));
    expect([await stage.whereabouts(), (await now()).state]).toEqual([{ a: 'n2', b: 'n1' }, 'incomplete']);
    const { created_at: created, steps } = await now();
    for (const time of [created, steps[0].finished_at]) expect(new Date(time).toISOString()).toBe(time);
    const { events } = await stage.own(`events?consumer=${stage.uuids.a}`);
    expect(events.at(-1).cause).toBe(`Step ${plan.steps[0].id} (move) of plan ${plan.id} succeeded.`);
  });

  test('outlasts a cancel if its step may be running, until the admin gives a result', async () => {
    const { step } = await stage.lease();
    expect(await must(berth.api.post(`/berth/v1/plans/${plan.id}/cancel`))).toMatchObject({
      state: 'running',
      steps: [{ state: 'running' }, { state: 'cancelled' }],
    });
    expect(await stage.whereabouts()).toEqual({ a: 'n1', b: 'n1', 'hold for a': 'n2' });
    const result = (body) => berth.api.post(`/berth/v1/steps/${step.id}/result`, { outcome: 'failed', ...body });
    expect((await result({})).status).toBe(400);
    await must(result({ force: true }));
    expect([await stage.whereabouts(), (await now()).state]).toEqual([{ a: 'n1', b: 'n1' }, 'cancelled']);
    expect((await result({ force: true })).code).toBe('berth.step_not_open');
    expect((await berth.api.post(`/berth/v1/plans/${plan.id}/start`)).code).toBe('berth.plan_cancelled');
  });

  test("follows its consumer's labels", async () => {
    await must(berth.api.patch(`/berth/v1/consumers/${stage.uuids.b}`, { labels: { app: 'db' } }));
    expect((await stage.place({ c: on('n3', { labels: { app: 'db' } }) })).detail).toContain('2 have another member');
  });

  test("cannot be made through Placement's routes", async () => {
    const { status } = await claim(
      berth.api,
      randomUUID(),
      { [stage.uuids.n4]: { VCPU: 1 } },
      { consumer_type: 'BERTH_HOLD' },
    );
    expect(status).toBe(400);
  });

  test('is left alone by a rebalance', async () => {
    expect(await stage.plan({ goal: 'rebalance' })).toMatchObject({ steps: [], blockers: [] });
  });

  test('makes its consumer a blocker for any other plan', async () => {
    const other = await stage.plan({ goal: 'drain', select: '@name in (n1,n2)', stop_blocked: true });
    expect([other.steps, other.blockers.map(({ cause }) => cause)]).toEqual([
      [],
      ['in_motion', 'in_motion', 'in_motion'],
    ]);
  });
});

describe('a change since the preview', () => {
  test('to the destination plans the step again', async () => {
    await must(fill('n2', 8));
    const started = await stage.start(plan);
    expect([stage.describe(started), started.steps[0].note]).toEqual([
      ['a n1>n3', 'b n1>n3'],
      'Planned again: n3 (VCPU 5), not n2 (VCPU 5).',
    ]);
  });

  test('that leaves no host fails the step with the reason', async () => {
    for (const host of ['n2', 'n3', 'n4']) await must(fill(host, 4));
    const started = await stage.start(plan);
    expect([states(started), started.steps[0].note]).toEqual([
      ['failed', 'pending'],
      expect.stringContaining('4 free of 5 needed'),
    ]);
  });

  test('to the consumers is never overwritten, and a newcomer shows as a blocker', async () => {
    await must(claim(berth.api, stage.uuids.a, { [stage.uuids.n1]: { VCPU: 2 } }, { consumer_generation: 1 }));
    await must(berth.api.delete(`/allocations/${stage.uuids.b}`));
    await stage.placed({ late: on('n1') });
    expect(await stage.start(plan)).toMatchObject({
      state: 'incomplete',
      steps: [{ state: 'failed', note: expect.stringContaining('can no longer move') }, { state: 'cancelled' }],
      blockers: [{ consumer: stage.uuids.late, cause: 'arrived' }],
    });
    expect(await stage.whereabouts()).toEqual({ a: 'n1', late: 'n1' });
  });

  test('by a plan that started first leaves that plan its holds', async () => {
    await stage.start(await stage.plan({ goal: 'drain', select: '@name=n1' }));
    expect(states(await stage.start(plan))).toEqual(['failed', 'failed']);
    expect(Object.keys(await stage.whereabouts())).toHaveLength(4);
  });
});

describe('a change since the start', () => {
  beforeEach(() => stage.start(plan));

  test('fails the step before it is leased', async () => {
    await stage.mark('down', 'n2');
    expect((await stage.lease()).step.id).toBe(plan.steps[1].id);
    expect((await now()).steps[0]).toMatchObject({ state: 'failed', note: 'The destination n2 is down.' });
  });

  test('to the rules fails a step that would now break one', async () => {
    await must(stage.setPolicy({ rules: [{ name: 'pin', kind: 'locate', select: 'app=db', tiers: ['@name=n1'] }] }));
    expect((await stage.carryOut(plan)).steps.map(({ note }) => note)).toEqual([
      'On n2 it would now break the rule pin.',
      null,
    ]);
  });

  test.each([
    ['n2', 'succeeded'],
    ['n4', 'failed'],
  ])('to %s while it runs is left as it is, and the step has %s', async (host, state) => {
    const taken = await stage.lease();
    await must(claim(berth.api, stage.uuids.a, { [stage.uuids[host]]: { VCPU: 2 } }, { consumer_generation: 1 }));
    expect((await must(stage.report(taken))).state).toBe(state);
    expect(await stage.whereabouts()).toEqual({ a: host, b: 'n1', 'hold for b': 'n3' });
  });

  test('that releases the consumer does not bring it back', async () => {
    const taken = await stage.lease();
    await must(berth.api.delete(`/allocations/${stage.uuids.a}`));
    await must(stage.report(taken));
    expect(await stage.whereabouts()).toEqual({ b: 'n1', 'hold for b': 'n3' });
  });
});

test('an expired lease keeps its hosts, is offered again with the same id, and its late result is refused', async () => {
  await stage.start(plan);
  const first = await stage.lease({ lease_seconds: 1, executor: 'first' });
  let second;
  await until(async () => (second = await stage.lease({ executor: 'second' })).step);
  expect([second.step.id, second.step.attempts[0].error]).toEqual([first.step.id, 'The lease of first expired.']);
  expect(await stage.lease()).toEqual({ step: null, lease: null, open: 2 });
  expect(await stage.report(first)).toMatchObject({ status: 409, code: 'berth.lease_lost' });
  expect((await berth.api.post(`/berth/v1/steps/${first.step.id}/renew`, { lease: randomUUID() })).code).toBe(
    'berth.lease_lost',
  );
  expect(await must(stage.report(second))).toEqual(await must(stage.report(second)));
  expect((await stage.report(first)).code).toBe('berth.lease_lost');
});

test('a running step says when its lease has run out', async () => {
  await stage.start(plan);
  const { step } = await stage.lease();
  const expired = async () =>
    (await must(berth.api.get(`/berth/v1/plans/${plan.id}`))).steps.filter((each) => 'lease_expired' in each);
  expect(await expired()).toEqual([]);
  await berth.editDatabase(`UPDATE steps SET lease_expires_at = now() - interval '1 second' WHERE id = ${step.id}`);
  expect(await expired()).toMatchObject([{ id: step.id, state: 'running', lease_expired: true }]);
});

test('a start that was cut off is finished', async () => {
  await berth.editDatabase(`UPDATE plans SET started_at = now() - interval '1 minute' WHERE id = ${plan.id};
    UPDATE steps SET state = 'waiting' WHERE plan_id = ${plan.id}`);
  stage.api = berth.api;
  await until(async () => states(await now()).join() === 'pending,pending');
  expect(Object.keys(await stage.whereabouts())).toHaveLength(4);
});

describeOnPostgres('through two replicas', () => {
  const replica = useReplicas();

  test('a plan that is started and run from everywhere moves each consumer once, one step to a host', async () => {
    const own = await setStage(replica(0), alike(8, { VCPU: 16 }));
    await own.placed(Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`vm${index}`, {}])));
    const { id } = await own.plan({ goal: 'drain', select: '@name in (n1,n2,n3,n4)' });
    await times(4, (index) => must(replica(index).post(`/berth/v1/plans/${id}/start`)));
    const [busy, clashes, ran] = [new Set(), [], []];
    await times(6, async (index) => {
      for (
        let taken;
        (taken = await must(replica(index).post('/berth/v1/steps/lease', { executor: `e${index}` }))).open > 0;
      ) {
        if (!taken.step) continue;
        const hosts = taken.step.consumers.flatMap(({ from, to }) => [from.name, to.name]);
        clashes.push(...hosts.filter((name) => busy.has(name)));
        hosts.forEach((name) => busy.add(name));
        ran.push(
          (await must(replica(index).post(`/berth/v1/steps/${taken.step.id}/renew`, { lease: taken.lease }))).id,
        );
        hosts.forEach((name) => busy.delete(name));
        await must(own.report(taken));
      }
    });
    expect([clashes, ran.length, new Set(ran).size]).toEqual([[], 20, 20]);
    expect(Object.values(await own.whereabouts()).filter((name) => name >= 'n5')).toHaveLength(40);
  });
});
