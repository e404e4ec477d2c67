import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { useBerth } from '../../support/berth.ts';
import { addConsumer, addProvider, claim, must } from '../../support/ledger.ts';
import { linesOf, setPlatform } from '../../support/sources.ts';

const berth = useBerth();
const patch = (path, body) => must(berth.api.patch(`/berth/v1/${path}`, body));
let lab, stage;

beforeEach(async () => ({ stage } = lab = await setPlatform(berth.api)));

/** A time that is after all that has happened, and before all that will. */
async function moment() {
  await sleep(5);
  const { now } = await stage.own('sources');
  await sleep(5);
  return now;
}

describe('the picture', () => {
  test('a dry run foretells the first sync, and the second adds nothing to the journal', async () => {
    lab.add('web', 'n1', { labels: { app: 'web' } });
    const rules = [{ name: 'web', kind: 'apart', select: 'app=web' }];
    const before = await lab.lastEvent();
    const preview = await lab.sync({ rules }, '?dry_run=true');
    expect([await lab.lastEvent(), (await stage.own('sources')).sources]).toEqual([before, []]);
    const first = await lab.sync({ rules });
    expect([linesOf(first), first.rules]).toEqual([
      ['created n1', 'created n2', 'created n3', 'created web'],
      ['+ rule web'],
    ]);
    expect([linesOf(preview), preview.rules]).toEqual([linesOf(first), first.rules]);
    expect(await lab.consumer('web')).toMatchObject({
      source: 'lab',
      project_id: 'project',
      labels: { name: 'web', app: 'web' },
      request: { resources: { VCPU: 2 } },
    });

    const [last, { synced_at: syncedAt }] = [await lab.lastEvent(), await stage.own('sources/lab')];
    expect(await lab.sync({ rules })).toMatchObject({ hosts: [], consumers: [], rules: [], notes: [] });
    expect(await lab.lastEvent()).toBe(last);
    const source = await stage.own('sources/lab');
    expect([source.synced_at > syncedAt, source.hosts, source.consumers]).toEqual([true, 3, 1]);
    expect((await berth.api.get('/metrics')).body).toContain(
      `berth_source_last_sync_timestamp_seconds{source="lab"} ${Date.parse(source.synced_at) / 1000}\n`,
    );
  });

  test('a guest that was moved, resized, renamed or relabelled is right after one sync', async () => {
    const web = lab.add('web', 'n1', { labels: { app: 'web', tier: 'front' } });
    await lab.sync();
    Object.assign(web, { host: 'n2', resources: { VCPU: 3 }, name: 'shop', labels: { app: 'shop' } });
    expect(linesOf(await lab.sync())).toEqual([
      'changed shop: host n1 -> n2; VCPU 2 -> 3; label app web -> shop; label name web -> shop; - label tier=front',
    ]);
    expect(await lab.consumer('web')).toMatchObject({ hosts: [{ name: 'n2' }], request: { resources: { VCPU: 3 } } });
    expect((await lab.host('n1')).resources.VCPU.used).toBe(0);
  });

  test('it may overfill a host, which claims and plans then avoid', async () => {
    lab.add('huge', 'n2', { resources: { VCPU: 20 } });
    lab.add('web', 'n1');
    lab.add('some', 'n3', { resources: { VCPU: 6 } });
    await lab.sync();
    const { uuid, resources } = await lab.host('n2');
    expect(resources.VCPU).toEqual({ capacity: 8, used: 20, free: 0, available: 0, out_of_service: 0 });
    expect((await claim(berth.api, randomUUID(), { [uuid]: { VCPU: 1 } })).status).toBe(409);
    expect(stage.describe(await stage.plan({ goal: 'drain', select: '@name=n1' }))).toEqual(['web n1>n3']);
  });

  test('guests share out the devices of their host, and keep them', async () => {
    lab.hosts.n1.children = [{ name: '{host}-gpu[0-2]', inventories: { PGPU: 1 } }];
    lab.add('one', 'n1', { resources: { PGPU: 1 } });
    lab.add('two', 'n1', { resources: { PGPU: 2 } });
    await lab.sync();
    expect((await lab.host('n1')).providers.flatMap(({ inventories }) => inventories.PGPU?.used ?? [])).toEqual([
      1, 1, 1,
    ]);
    expect(linesOf(await lab.sync())).toEqual([]);
  });

  test('what it added to a host goes when it stops saying so, but a class only once nobody holds it', async () => {
    await addProvider(berth.api, { name: 'n1', inventories: { DISK_GB: 5 }, traits: ['HW_CPU_X86_AVX'] });
    Object.assign(lab.hosts.n1, {
      inventories: { VCPU: 8, PGPU: 1, FPGA: 1 },
      traits: ['HW_CPU_X86_AVX', 'CUSTOM_FAST'],
    });
    await lab.sync();
    const holder = await addConsumer(berth.api, { [(await lab.host('n1')).uuid]: { PGPU: 1 } });
    lab.hosts.n1 = {};
    expect(linesOf(await lab.sync())).toEqual(['changed n1: - trait CUSTOM_FAST']);
    lab.hosts.n1 = { inventories: { VCPU: 8 } };
    expect(linesOf(await lab.sync())).toEqual(['changed n1: - FPGA 1']);
    await must(berth.api.delete(`/allocations/${holder}`));
    expect(linesOf(await lab.sync())).toEqual(['changed n1: - PGPU 1']);
  });

  test.each([
    [{ host: 'n9' }, ['consumers', 1, 'host'], 'The nearest names are'],
    [{ resources: { PGPU: 1 } }, ['consumers', 1, 'resources'], 'n1 has no inventory of PGPU'],
    [{ labels: { 'berth/migration-of': 'x' } }, ['consumers', 1, 'labels'], 'Only Berth sets'],
    [{ consumer_type: 'BERTH_HOLD' }, ['consumers', 1, 'consumer_type'], 'holds of plans'],
    [{ request: { member_of: 'east' } }, ['consumers', 1, 'request'], 'east'],
  ])('a guest with %j is refused, and nothing is written', async (fields, field, phrase) => {
    lab.add('good', 'n1');
    lab.add('bad', 'n1', fields);
    expect((await lab.put()).body.errors[0]).toMatchObject({
      status: 400,
      field,
      detail: expect.stringContaining(phrase),
    });
    expect([(await stage.own('hosts')).hosts, (await stage.own('sources')).sources]).toEqual([[], []]);
  });
});

describe('what is not its own', () => {
  test("people's labels stay, whether they came first or changed the source's", async () => {
    const web = lab.add('web', 'n1', { labels: { app: 'web' } });
    lab.hosts.n1.labels = { room: 'a' };
    await lab.sync();
    await patch('consumers/web', { labels: { app: 'mine', 'berth/move': 'never', name: 'mine' } });
    await patch('hosts/n1', { labels: { rack: '7' } });
    web.labels = { app: 'web', 'berth/move': 'never' };
    expect((await lab.sync()).notes).toEqual(['web: the label app stays as it was set in Berth.']);
    [web.labels, lab.hosts.n1.labels] = [{}, {}];
    await lab.sync();
    expect((await lab.consumer('web')).labels).toEqual({ name: 'web', app: 'mine', 'berth/move': 'never' });
    expect((await lab.host('n1')).labels).toEqual({ rack: '7' });
  });

  test("a label that a person sets to the source's own value is the person's", async () => {
    const labels = { 'berth/move': 'never' };
    const web = lab.add('web', 'n1', { labels });
    lab.hosts.n1.labels = labels;
    await lab.sync();
    for (const path of ['consumers/web', 'hosts/n1']) await patch(path, { labels });
    [web.labels, lab.hosts.n1.labels] = [{}, {}];
    expect(linesOf(await lab.sync())).toEqual([]);
  });

  test('a name of the greatest length can be stored and found', async () => {
    const name = Array.from({ length: 1024 }, (_, index) =>
      String.fromCodePoint(0x4e00 + ((index * 7919) % 20_000)),
    ).join('');
    const { uuid } = lab.add('long', 'n1', { name });
    await lab.sync();
    expect((await stage.own(`consumers/${encodeURIComponent(name)}`)).uuid).toBe(uuid);
  });

  test("it lifts its own cordon, and neither a person's nor a plan's", async () => {
    const offline = { state: 'cordoned', state_reason: 'offline' };
    for (const host of Object.values(lab.hosts)) Object.assign(host, offline);
    await lab.sync();
    expect(await lab.host('n1')).toMatchObject({ ...offline, state_owner: 'source', state_set_by: 'admin' });
    await patch('hosts/n2', { state: 'cordoned', state_reason: 'new disks' });
    const plan = await stage.start(await stage.plan({ goal: 'drain', select: '@name=n3' }));
    for (const host of Object.values(lab.hosts)) host.state = 'down';
    await lab.sync();
    expect((await stage.own('hosts?select=@state=down')).hosts).toHaveLength(3);
    for (const host of Object.values(lab.hosts)) host.state = 'active';
    await lab.sync();
    expect((await stage.own('hosts')).hosts).toMatchObject([
      { state: 'active', state_reason: null, state_set_by: null },
      { state: 'cordoned', state_reason: 'new disks', state_owner: null },
      { state: 'cordoned', state_owner: `plan ${plan.id}` },
    ]);
  });

  test("another source's hosts are refused and its guests passed over, until that source is deleted", async () => {
    const web = lab.add('web', 'n1', { labels: { app: 'web' } });
    await lab.sync();
    const put = (fields) => berth.api.put('/berth/v1/sources/other', lab.view(fields));
    expect(await put()).toMatchObject({ status: 409, code: 'berth.source_conflict' });
    expect((await must(put({ hosts: [] }))).notes).toEqual(['web: it belongs to the source lab.']);
    await must(berth.api.delete('/berth/v1/sources/lab'));
    web.labels = {};
    await must(put());
    expect(await lab.consumer('web')).toEqual(expect.objectContaining({ source: 'other', labels: { name: 'web' } }));
  });

  test('its rules bind, outlast a new policy, and end with it', async () => {
    lab.add('db1', 'n1', { labels: { app: 'db' } });
    lab.add('db2', 'n2', { labels: { app: 'db' } });
    lab.add('big', 'n3', { resources: { VCPU: 8 } });
    await lab.sync({ rules: [{ name: 'db', kind: 'apart', select: 'app=db' }] });
    await must(stage.setPolicy({ rules: [{ name: 'db', kind: 'apart', select: 'app=other' }] }));
    const drain = () => stage.plan({ goal: 'drain', select: '@name=n1' });
    expect([(await drain()).blockers[0].rules, (await stage.own('policy')).rules.length]).toEqual([['db'], 1]);
    expect((await lab.sync({ incomplete: ['A part is away.'] })).rules).toEqual([]);
    expect((await lab.sync()).rules).toEqual(['- rule db']);
    expect(stage.describe(await drain())).toEqual(['db1 n1>n2']);
  });

  test('a platform that writes its own allocations gets labels and requests, and loses nobody', async () => {
    const node = await addProvider(berth.api, { name: 'node', inventories: { VCPU: 8 }, traits: ['COMPUTE_NODE'] });
    stage.uuids.vm = await addConsumer(berth.api, { [node]: { VCPU: 3 } });
    const vm = { uuid: stage.uuids.vm, name: 'vm', request: { required: ['!HW_CPU_X86_AVX'] } };
    const hosts = [{ name: 'node', labels: { zone: 'a' } }, { name: 'later' }];
    const { notes } = await lab.sync({
      hosts,
      consumers: [
        { ...vm, host: 'node', resources: { VCPU: 1 } },
        { uuid: randomUUID(), name: 'shelved' },
      ],
    });
    expect(notes).toEqual([
      'later is not in the ledger, and the view gives it no inventories.',
      'vm: Nova writes the allocations of its host, so its resources are ignored.',
      'shelved: it holds nothing in the ledger.',
    ]);
    const described = {
      generation: 1,
      labels: { name: 'vm' },
      request: { resources: { VCPU: 3 }, required: ['!HW_CPU_X86_AVX'] },
    };
    expect(await lab.consumer('vm')).toMatchObject(described);
    expect(linesOf(await lab.sync({ hosts, consumers: [] }))).toEqual([]);

    // As in a migration.
    await must(berth.api.delete(`/allocations/${vm.uuid}`));
    await must(claim(berth.api, vm.uuid, { [node]: { VCPU: 3 } }));
    expect(await lab.consumer('vm')).toMatchObject({ ...described, source: 'lab' });
    expect(linesOf(await lab.sync({ hosts, consumers: [vm] }))).toEqual([]);
  });
});

describe('guests that vanish', () => {
  test('one is removed, and an undo puts it back as it was', async () => {
    lab.add('web', 'n1');
    await lab.sync();
    const before = await patch('consumers/web', { labels: { keep: 'me' } });
    lab.guests = {};
    expect(await lab.sync({}, '?dry_run=true')).toMatchObject({ consumers: [{ outcome: 'removed' }], audit_id: null });
    const { audit_id: id } = await lab.sync();
    expect(await stage.whereabouts()).toEqual({});
    expect(await stage.own(`audits/${id}`)).toMatchObject({
      source: 'lab',
      findings: [{ consumer_name: 'web', outcome: 'repaired' }],
    });
    expect((await stage.own('audits?covers=owners')).audits).toEqual([]);
    await must(berth.api.post(`/berth/v1/audits/${id}/undo`));
    expect({ ...(await lab.consumer('web')), updated_at: 0 }).toEqual({ ...before, updated_at: 0 });
  });

  test('nobody is removed who changed since the view, could not be read, or was never its own', async () => {
    for (const name of ['changed', 'unread', 'gone']) lab.add(name, 'n1');
    await lab.sync();
    await stage.placed({ placed: {} });
    const asOf = await moment();
    await patch('consumers/changed', { labels: { a: 'b' } });
    lab.guests = {};
    const synced = await lab.sync({ as_of: asOf, unread: [{ name: 'unread', project_id: 'project' }] });
    expect([linesOf(synced), synced.notes]).toEqual([
      ['removed gone'],
      ['changed is not listed, but it changed after the view was read, so it stays.'],
    ]);
  });

  test.each([
    ['older', 1, () => ({ as_of: '2020-01-01T00:00:00Z' })],
    ['incomplete', 1, () => ({ incomplete: ['A part is away.'] })],
    ['share_deleted', 6, () => ({})],
    ['cap', 51, () => ({}), 400],
    ['host_missing', 1, () => ({ hosts: lab.view().hosts.slice(1) })],
  ])('the guard %s keeps everybody', async (guard, vanishing, fields, staying = 2) => {
    for (let index = 0; index < vanishing + staying; index++) lab.add(`vm${index}`, index < vanishing ? 'n1' : 'n2');
    await lab.sync();
    for (let index = 0; index < vanishing; index++) delete lab.guests[`vm${index}`];
    const synced = await lab.sync(fields());
    expect([synced.consumers, synced.guards.map((each) => each.guard)]).toEqual([[], [guard]]);
    expect((await lab.host('n1')).state).toBe(guard === 'host_missing' ? 'cordoned' : 'active');
    const forced = await lab.sync(fields(), `?max_deletions=${vanishing}`);
    expect(forced.consumers).toHaveLength(['older', 'incomplete'].includes(guard) ? 0 : vanishing);
    await lab.sync({ consumers: [] }, '?max_deletions=1000');
  });

  test('a host goes with them only if nothing would be lost, and is otherwise cordoned until it is back', async () => {
    const web = lab.add('web', 'n1');
    await lab.sync();
    await patch('hosts/n2', { labels: { rack: '7' } });
    web.host = 'n3';
    const only = { hosts: lab.view().hosts.slice(2) };
    const expected = [
      'changed n2: state active -> cordoned (Its source no longer lists it.)',
      'removed n1',
      'changed web: host n1 -> n3',
    ];
    expect(linesOf(await lab.sync(only, '?dry_run=true'))).toEqual(expected);
    expect(linesOf(await lab.sync(only))).toEqual(expected);
    expect(linesOf(await lab.sync(only))).toEqual([]);
    await lab.sync();
    expect(await lab.host('n2')).toMatchObject({ state: 'active', labels: { rack: '7' } });
  });
});

describe('beside plans and placements', () => {
  test('a running step is left alone, and a view from before its end does not undo it', async () => {
    const web = lab.add('web', 'n1');
    await lab.sync();
    await stage.mark('cordoned', 'n3');
    await stage.start(await stage.plan({ goal: 'drain', select: '@name=n1' }));
    const taken = await stage.lease();
    expect(linesOf(await lab.sync({ consumers: [] }))).toEqual([]);
    const moved = await lab.sync({ consumers: [{ ...web, host: 'n2', labels: { app: 'web' } }] });
    expect([linesOf(moved), moved.notes]).toEqual([
      ['changed web: + label app=web'],
      ['web: a step is moving it, so its allocations stay.'],
    ]);
    expect((await stage.own('consumers?select=app=web')).consumers).toHaveLength(2);

    const asOf = await moment();
    expect((await must(stage.report(taken))).state).toBe('succeeded');
    for (const app of ['a', 'b']) await lab.sync({ as_of: asOf, consumers: [{ ...web, labels: { app } }] });
    expect(await stage.whereabouts()).toEqual({ web: 'n2' });
  });

  test('its own earlier write does not make a view too old', async () => {
    const web = lab.add('web', 'n1');
    await lab.sync({ as_of: '2020-01-01T00:00:00Z' });
    web.host = 'n2';
    await lab.sync({ as_of: '2020-01-01T00:00:01Z' });
    expect(await stage.whereabouts()).toEqual({ web: 'n2' });
  });

  test('a guest takes over the claim that was placed under its name, project and host, and no other', async () => {
    lab.hosts.n1.traits = ['CUSTOM_FAST'];
    lab.add('old', 'n1', { name: 'twin' });
    await lab.sync();
    const request = { resources: { VCPU: 1 }, required: ['CUSTOM_FAST'] };
    const named = (name, fields) => ({ labels: { name, tier: 'front' }, request, ...fields });
    await stage.placed({
      claim: named('web'),
      elsewhere: named('api'),
      foreign: named('job', { project_id: 'other' }),
      second: named('twin'),
    });
    for (const [name, host] of Object.entries({ web: 'n1', api: 'n2', job: 'n1' })) lab.add(name, host);
    expect(linesOf(await lab.sync())).toEqual([
      `created web: takes over the claim ${stage.uuids.claim}`,
      'created api',
      'created job',
    ]);
    expect(await lab.consumer('web')).toEqual(
      expect.objectContaining({
        labels: { name: 'web', tier: 'front' },
        request: { ...request, resources: { VCPU: 2 } },
      }),
    );
    expect((await lab.host('n1')).resources.VCPU.used).toBe(2 + 2 + 2 + 3);
    expect((await stage.place({ web: { VCPU: 2 } })).detail).toContain('as a guest of the source lab');
  });

  test('syncs and claims at once leave the counters right', async () => {
    for (const host of Object.values(lab.hosts)) host.inventories.VCPU = 1000;
    const guests = Array.from({ length: 20 }, (_, index) => lab.add(`vm${index}`, 'n1'));
    await lab.sync();
    const { uuid: n2 } = await lab.host('n2');
    const rounds = Array.from({ length: 12 }, (_, round) => [
      lab.sync({ consumers: guests.map((guest, index) => ({ ...guest, host: `n${((index + round) % 3) + 1}` })) }),
      addConsumer(berth.api, { [n2]: { VCPU: 1 } }),
      patch(`consumers/vm${round}`, { labels: { seen: 'yes' } }),
    ]);
    await Promise.all(rounds.flat());
    await lab.sync();
    expect((await stage.own('hosts')).hosts.map(({ resources }) => resources.VCPU.used)).toEqual([40, 12, 0]);
    expect((await stage.own('consumers?select=seen')).consumers).toHaveLength(12);
    expect((await must(berth.api.post('/berth/v1/audits', {}))).findings).toEqual([]);
  });
});
