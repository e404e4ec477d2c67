import { randomUUID } from 'node:crypto';
import { useBerth, useReplicas } from '../../support/berth.ts';
import { claim, claimBody, must } from '../../support/ledger.ts';
import { alike, setStage } from '../../support/stage.ts';
import { describeOnPostgres } from '../../support/store.ts';

const berth = useBerth();
let [stage, project] = [];

const setLimits = (edit, api = berth.api) => api.patch(`/berth/v1/projects/${project}`, edit);
const used = async () => (await stage.own(`projects/${project}`)).used.VCPU;
const job = (VCPU) => ({ VCPU, project_id: project });
const holding = (hosts) =>
  Object.fromEntries(Object.entries(hosts).map(([name, VCPU]) => [stage.uuids[name], { VCPU }]));

async function bodyFor(name, hosts) {
  const { consumer_generation = null } = await must(berth.api.get(`/allocations/${stage.uuid(name)}`));
  return claimBody(holding(hosts), { project_id: project, consumer_generation });
}
const put = async (name, hosts) => berth.api.put(`/allocations/${stage.uuid(name)}`, await bodyFor(name, hosts));
const handOver = async (from, to, hosts) =>
  berth.api.post('/allocations', {
    [stage.uuid(from)]: await bodyFor(from, {}),
    [stage.uuid(to)]: await bodyFor(to, hosts),
  });
const overQuota = async () =>
  (await must(berth.api.post('/berth/v1/audits', {}))).findings.filter(({ kind }) => kind === 'over_quota');

beforeEach(async () => {
  project = randomUUID();
  stage = await setStage(berth.api, alike(3, { VCPU: 16 }));
});

test('a limit counts what is there already, and binds claims, placements and previews', async () => {
  await stage.placed({ a: job(3) });
  expect(await must(setLimits({ limits: { VCPU: 4 } }))).toMatchObject({ limits: { VCPU: 4 }, used: { VCPU: 3 } });
  const figures = { code: 'berth.over_quota', status: 409, resource_class: 'VCPU', limit: 4, used: 3, requested: 2 };
  for (const refusal of [
    await put('b', { n1: 2 }),
    await put('b', { n1: 1, n2: 1 }),
    await put('a', { n1: 5 }),
    await stage.place({ b: job(1), c: job(1) }),
    await stage.place({ b: job(2) }, { dry_run: true }),
    await stage.place({ a: job(5) }, { replace: true }),
  ])
    expect(refusal.body.errors[0]).toMatchObject(figures);
  await stage.placed({ b: job(1), other: { VCPU: 9 } });
  await must(berth.api.delete(`/allocations/${stage.uuid('a')}`));
  expect([await used(), (await put('c', { n1: 3 })).status]).toEqual([1, 204]);
  expect(await must(setLimits({ limits: { VCPU: null } }))).toEqual({ id: project, labels: {} });
  await must(put('c', { n1: 7 }));
});

test('a lowered limit evicts nobody, lets work shrink and move, and shows in the audit', async () => {
  await stage.placed({ a: job(6) });
  await must(setLimits({ limits: { VCPU: 2 } }));
  expect(await overQuota()).toMatchObject([{ project_id: project, figures: { used: 6, limit: 2 } }]);
  expect((await stage.carryOut(await stage.plan({ goal: 'drain', select: '@name=n1' }))).state).toBe('done');
  await must(put('a', { n3: 5 }));
  expect([await used(), (await put('a', { n3: 6 })).code]).toEqual([5, 'berth.over_quota']);
});

describe('at its limit, a move counts once', () => {
  beforeEach(async () => {
    await must(setLimits({ limits: { VCPU: 4 }, limits_per_host: { VCPU: 4 } }));
    await must(put('vm', { n1: 4 }));
  });

  test.each([
    ['another host', { n2: 4 }],
    ['its own host', { n1: 4 }],
    ['a smaller size', { n2: 2 }],
  ])("Nova's migration to %s, and its roll-back under a lowered limit", async (_, destination) => {
    await must(handOver('vm', 'migration', { n1: 4 }));
    expect((await put('thief', { n3: 1 })).code).toBe('berth.over_quota');
    expect((await put('vm', { n2: 5 })).code).toBe('berth.over_quota');
    await must(put('vm', destination));
    expect([await used(), await overQuota(), (await put('thief', { n3: 1 })).code]).toEqual([
      4,
      [],
      'berth.over_quota',
    ]);
    await must(setLimits({ limits: { VCPU: 1 }, limits_per_host: { VCPU: 1 } }));
    await must(handOver('migration', 'vm', { n1: 4 }));
    expect(await used()).toBe(4);
  });

  test('an evacuation, though not any second share', async () => {
    expect((await put('vm', { n1: 4, n2: 3 })).code).toBe('berth.over_quota');
    expect((await put('vm', { n1: 4, n2: 4, n3: 4 })).code).toBe('berth.over_quota');
    await must(put('vm', { n1: 4, n2: 4 }));
    await must(handOver('vm', 'migration', { n1: 4, n2: 4 }));
    await must(handOver('migration', 'vm', { n1: 4, n2: 4 }));
    expect([await used(), await overQuota()]).toEqual([4, []]);
    await must(setLimits({ limits: { VCPU: 5 } }));
    await must(put('new', { n3: 1 }));
    await must(put('vm', { n2: 4 }));
    expect(await used()).toBe(5);
  });
});

test('a limit per host steers placements and plans, and refuses a claim', async () => {
  await must(stage.setPolicy({ strategy: 'pack' }));
  await must(setLimits({ limits_per_host: { VCPU: 4 } }));
  expect(await stage.placed({ a: job(3), b: job(3) })).toEqual(['n1', 'n2']);
  expect((await put('c', { n1: 2 })).body.errors[0]).toMatchObject({
    host: { name: 'n1' },
    limit: 4,
    used: 3,
    requested: 2,
  });
  expect(stage.describe(await stage.plan({ goal: 'drain', select: '@name=n1' }))).toEqual(['a n1>n3']);
  await stage.placed({ c: job(3) });
  expect([(await stage.place({ d: job(2) })).code, await stage.placed({ d: job(1) })]).toEqual([
    'berth.over_quota',
    ['n1'],
  ]);
});

test('a limit per host leaves out what is borrowed, and says if a gang can never keep it', async () => {
  const aggregates = [randomUUID()];
  stage = await setStage(berth.api, {
    n1: { inventories: { VCPU: 16, DISK_GB: 100 }, aggregates },
    pool: { inventories: { DISK_GB: 1000 }, traits: ['MISC_SHARES_VIA_AGGREGATE'], aggregates },
  });
  await must(setLimits({ limits_per_host: { DISK_GB: 50, VCPU: 4 } }));
  expect((await stage.place({ a: job(3), b: job(3) })).body.errors[0]).toMatchObject({
    code: 'berth.over_quota',
    fits_when_empty: false,
  });
  for (const DISK_GB of [500, 60])
    expect(
      await stage.placed(
        { a: { project_id: project, request: { resources: { VCPU: 1, DISK_GB } } } },
        { replace: true },
      ),
    ).toEqual(['n1']);
});

test('a sync and an undo pass a limit, and are counted', async () => {
  await stage.placed({ a: job(4), kept: {} });
  const owners = { owners: [{ uuid: stage.uuid('kept') }], owners_as_of: new Date().toISOString(), min_age_seconds: 0 };
  await must(setLimits({ limits: { VCPU: 1 } }));
  const { id } = await must(berth.api.post('/berth/v1/audits', owners));
  await must(berth.api.post(`/berth/v1/audits/${id}/repair`, { max_deletions: 9 }));
  expect(await used()).toBe(0);
  await must(berth.api.post(`/berth/v1/audits/${id}/undo`, {}));
  const guest = { uuid: randomUUID(), name: 'guest', project_id: project, host: 'n1', resources: { VCPU: 2 } };
  await must(
    berth.api.put('/berth/v1/sources/lab', {
      as_of: (await stage.own('sources')).now,
      hosts: [{ name: 'n1' }],
      consumers: [guest],
    }),
  );
  expect([await used(), (await overQuota()).length]).toEqual([6, 1]);
});

test('berth quota shows use beside limit', async () => {
  await stage.placed({ a: job(3) });
  await berth.cli(['quota', 'set', project, 'vcpu=8', 'PGPU=2']);
  await berth.cli(['quota', 'set', project, '--per-host', 'VCPU=4']);
  await berth.cli(['quota', 'set', project, 'PGPU-']);
  const lines = (await berth.cli(['quota', 'list'])).stdout.split('\n').filter((line) => line.startsWith(project));
  expect(lines).toEqual([expect.stringMatching(/ VCPU +3 +8 +4$/)]);
  expect((await berth.cli(['quota', 'set', project, 'VCPUS=1'])).stderr).toContain('There is no resource class VCPUS');
});

describeOnPostgres('two replicas', () => {
  const replica = useReplicas();

  test.each(['limits', 'limits_per_host'])('200 racing claims and placements keep %s exactly', async (field) => {
    const own = await setStage(replica(0), alike(field === 'limits' ? 4 : 1, { VCPU: 500 }));
    await must(setLimits({ [field]: { VCPU: 57 } }, replica(0)));
    const hosts = Object.values(own.uuids);
    const answers = await Promise.all(
      Array.from({ length: 200 }, (_, index) =>
        index % 4 < 2
          ? claim(replica(index), randomUUID(), { [hosts[index % hosts.length]]: { VCPU: 1 } }, { project_id: project })
          : own.place({ [`vm${index}`]: job(1) }, {}, replica(index)),
      ),
    );
    const refused = answers.filter(({ status }) => status >= 300);
    expect([refused.length, new Set(refused.map(({ code }) => code))]).toEqual([143, new Set(['berth.over_quota'])]);
    expect((await must(replica(1).get(`/usages?project_id=${project}&consumer_type=all`))).usages.all.VCPU).toBe(57);
  });
});
