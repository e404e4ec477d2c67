// A plan is done only if the ledger says that its goal holds.
import { jsonOf } from '../../support/audits.ts';
import { useBerth } from '../../support/berth.ts';
import { claim, must } from '../../support/ledger.ts';
import { alike, setStage } from '../../support/stage.ts';
import { until } from '../../support/waiting.ts';

const berth = useBerth();
let stage;
let plan;

const DRAIN = { goal: 'drain', select: '@name=n1' };
const now = () => stage.own(`plans/${plan.id}`);
const left = async () => (await now()).left.map(({ consumer, host }) => `${stage.nameOf(consumer)} ${host.name}`);
const claimOn = (name, host) => must(claim(berth.api, stage.uuid(name), { [stage.uuids[host]]: { VCPU: 1 } }));
const release = (name) => must(berth.api.delete(`/allocations/${stage.uuids[name]}`));
const cli = (verb, ...flags) => berth.cli(['plan', verb, String(plan.id), ...flags]);

describe('a drain', () => {
  beforeEach(async () => {
    stage = await setStage(berth.api, alike(3, { VCPU: 8 }));
    await stage.placeOn('n1', { a: { VCPU: 4 } });
    plan = await stage.plan(DRAIN);
  });

  test('is incomplete after a direct claim, and its goal holds once that has gone', async () => {
    await stage.start(plan);
    await claimOn('direct', 'n1');
    expect(await stage.carryOut(plan)).toMatchObject({ state: 'incomplete', progress: { moved: 1, remaining: 1 } });
    expect(await cli('wait')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining(`${stage.uuids.direct} on n1`),
    });
    await release('direct');
    expect([(await cli('wait')).code, (await stage.own('plans')).plans[0].state]).toEqual([0, 'incomplete']);
  });

  test.each(['n2', 'n3'])('is incomplete if its consumer gains %s before the start', async (host) => {
    const both = { [stage.uuids.n1]: { VCPU: 4 }, [stage.uuids[host]]: { VCPU: 4 } };
    await must(claim(berth.api, stage.uuids.a, both, { consumer_generation: 1 }));
    expect(await stage.carryOut(plan)).toMatchObject({ state: 'incomplete', steps: [{ state: 'failed' }] });
    expect(await left()).toEqual(['a n1']);
  });

  test('stays done, but says who has come since', async () => {
    await stage.carryOut(plan);
    await claimOn('late', 'n1');
    expect([(await now()).state, await left(), (await cli('show')).code]).toEqual(['done', ['late n1'], 3]);
    await stage.mark('active', 'n1');
    expect(await now()).toMatchObject({ state: 'done', left: [], goal_holds: false });
    await release('late');
    expect((await now()).unmet).toBe('n1 is in service, so new work may be placed there.');
  });

  test('says nothing of a new host that has the same name', async () => {
    await stage.carryOut(plan);
    await must(berth.api.delete(`/berth/v1/hosts/${stage.uuids.n1}`));
    await must(berth.api.put('/berth/v1/fleet', { hosts: [{ name: 'n1', inventories: { VCPU: 8 } }] }));
    expect(await now()).toMatchObject({
      state: 'done',
      goal_holds: false,
      unmet: expect.stringContaining('n1 is new'),
    });
  });

  test('passes over what it has stopped only while that is unchanged', async () => {
    await claimOn('direct', 'n1');
    plan = await stage.plan({ ...DRAIN, stop_blocked: true });
    expect((await stage.carryOut(plan)).goal_holds).toBe(true);
    await release('direct');
    await must(claim(berth.api, stage.uuids.direct, { [stage.uuids.n1]: { VCPU: 8 } }));
    expect(await left()).toEqual(['direct n1']);
  });

  test('that is cancelled counts and names who is left', async () => {
    await stage.start(plan);
    await must(berth.api.post(`/berth/v1/plans/${plan.id}/cancel`));
    const { code, stdout } = await cli('show');
    expect([code, stdout]).toEqual([3, expect.stringContaining('is cancelled: 0 moved, 1 remaining')]);
    expect([await left(), (await stage.own('plans')).plans[0].progress.remaining]).toEqual([['a n1'], 1]);
  });

  test('is done if its blocker has gone by its end', async () => {
    await claimOn('direct', 'n1');
    await stage.start(plan);
    await release('direct');
    expect(await stage.carryOut(plan)).toMatchObject({ state: 'done', goal_holds: true });
  });

  test('is waited for, but not before its start or past the time-out', async () => {
    expect(await cli('wait')).toMatchObject({ code: 3, stdout: expect.stringContaining('has not been started') });
    await stage.start(plan);
    expect(await cli('wait', '--timeout', '0')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('not ended'),
    });
    const reads = () => berth.log.filter(({ message }) => message === `GET /berth/v1/plans/${plan.id}`).length;
    const before = reads();
    const waiting = jsonOf(berth, ['plan', 'wait', String(plan.id)]);
    await until(() => reads() > before + 1);
    await stage.carryOut(plan);
    expect(await waiting).toMatchObject({ code: 0, state: 'done', goal_holds: true });
  });

  test.each([
    ['by name', () => stage.mark('down', 'n1')],
    [
      'by a selector',
      () => must(berth.api.post('/berth/v1/labels', { kind: 'hosts', select: '@name=n1', state: 'down' })),
    ],
    ['by a fleet file', () => must(berth.api.put('/berth/v1/fleet', { hosts: [{ name: 'n1', state: 'down' }] }))],
  ])('gives way to a recovery when its host is marked down %s', async (_, markDown) => {
    await stage.start(plan);
    await markDown();
    expect((await now()).steps).toMatchObject([{ state: 'failed', note: expect.stringContaining('marked down') }]);
    expect((await stage.carryOut(await stage.plan({ goal: 'recover' }))).state).toBe('done');
    expect(await stage.whereabouts()).toEqual({ a: 'n2' });
  });

  test('whose executor died with the host is not offered again', async () => {
    await stage.start(plan);
    await stage.lease({ lease_seconds: 1 });
    await stage.mark('down', 'n1');
    await until(async () => (await now()).state === 'incomplete');
    expect((await now()).steps[0].note).toContain('It may have reached n2 first');
    expect(stage.describe(await stage.plan({ goal: 'recover' }))).toEqual(['a n1>n2']);
  });

  test('leaves no hold on a destination that is marked down', async () => {
    await stage.start(plan);
    await stage.mark('down', 'n2');
    expect([await stage.whereabouts(), (await stage.plan({ goal: 'recover' })).blockers]).toEqual([{ a: 'n1' }, []]);
  });

  test('of a host that is down already leaves it to a recovery', async () => {
    await stage.mark('down', 'n1');
    expect(await stage.plan({ ...DRAIN, stop_blocked: true })).toMatchObject({
      steps: [],
      blockers: [{ cause: 'host_down' }],
    });
    expect((await stage.carryOut(plan)).steps).toMatchObject([{ state: 'failed' }]);
  });
});

test('the rest of a group moves on when one member is released', async () => {
  stage = await setStage(berth.api, alike(2, { VCPU: 8 }), {
    rules: [{ name: 'near', kind: 'together', select: 'app' }],
  });
  const member = { labels: { app: 'x' } };
  await stage.placed({ a: member, b: member, c: member });
  plan = await stage.start(await stage.plan(DRAIN));
  await release('b');
  const ended = await stage.carryOut(plan);
  expect([ended.state, stage.describe(ended)]).toEqual(['done', ['a n1>n2 + c n1>n2']]);
  expect(await stage.whereabouts()).toEqual({ a: 'n2', c: 'n2' });
});

test.each([
  ['apart', { kind: 'apart' }],
  ['locate', { kind: 'locate', tiers: ['@name=n1'] }],
])('a preview says that it relaxes a rule of the kind %s, and so does the start', async (_, rule) => {
  stage = await setStage(berth.api, alike(2, { VCPU: 8 }), {
    rules: [{ name: 'soft', select: 'app', strict: false, ...rule }],
  });
  await stage.placeOn('n1', { a: { labels: { app: 'x' } } });
  await stage.placeOn('n2', { b: { labels: { app: 'x' } } });
  plan = await stage.plan(DRAIN);
  const said = { notes: ['The rule soft is relaxed in 1 step.'], steps: [{ note: 'It relaxes the rule soft.' }] };
  expect([plan, await stage.start(plan)]).toMatchObject([said, said]);
});

test('a cancelled rebalance names who has not moved', async () => {
  stage = await setStage(berth.api, alike(2, { VCPU: 8 }));
  await stage.placeOn('n1', { a: { VCPU: 4 }, b: { VCPU: 4 } });
  plan = await stage.start(await stage.plan({ goal: 'rebalance' }));
  await must(berth.api.post(`/berth/v1/plans/${plan.id}/cancel`));
  expect(await now()).toMatchObject({ goal_holds: false, left: [{ consumer: plan.steps[0].consumers[0].uuid }] });
});
