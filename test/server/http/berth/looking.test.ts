import { randomUUID } from 'node:crypto';
import { startBerth, useBerth } from '../../../support/berth.ts';
import { addConsumer, addProvider, claim, must } from '../../../support/ledger.ts';
import { describeOnPostgres } from '../../../support/store.ts';
import { holdOpen, until, untilBlocked } from '../../../support/waiting.ts';

const berth = useBerth();
const get = (path) => must(berth.api.get(`/berth/v1/${path}`));
const rack = randomUUID();
let big, card, small, trainer;

async function walk(collection, query = '') {
  const items = [];
  for (let marker = ''; marker !== null;) {
    const page = await get(`${collection}?limit=1${query}${marker && `&marker=${marker}`}`);
    items.push(...page[collection]);
    marker = page.next;
  }
  return items;
}

async function follow(after, query) {
  const events = [];
  for (let page = { more: true, next: after }; ;) {
    if (!page.more) return { events, next: page.next };
    page = await get(`events?${query}${page.next ? `&after=${page.next}` : ''}`);
    events.push(...page.events);
  }
}

beforeAll(async () => {
  small = await addProvider(berth.api, { name: 'small', inventories: { VCPU: 4 } });
  big = await addProvider(berth.api, { name: 'big', inventories: { VCPU: 16 }, aggregates: [rack] });
  card = await addProvider(berth.api, { name: 'big card', parent: big, inventories: { PGPU: 2 } });
  trainer = await addConsumer(berth.api, { [big]: { VCPU: 6 }, [card]: { PGPU: 1 } }, { project_id: 'lab' });
  await addConsumer(berth.api.at(37), { [small]: { VCPU: 1 } }, { project_id: 'web', consumer_type: undefined });
});

test('hosts are paged by name, with their children included', async () => {
  const unexplained = { state_reason: null, state_set_by: null, state_owner: null };
  const plain = { state: 'active', ...unexplained, labels: {}, template: null, source: null, aggregates: [] };
  const figures = (capacity, used) => ({
    capacity,
    used,
    free: capacity - used,
    available: capacity - used,
    out_of_service: 0,
  });
  expect(await walk('hosts')).toEqual([
    {
      ...plain,
      aggregates: [expect.any(String)],
      uuid: big,
      name: 'big',
      provider_count: 2,
      resources: { VCPU: figures(16, 6), PGPU: figures(2, 1) },
    },
    { ...plain, uuid: small, name: 'small', provider_count: 1, resources: { VCPU: figures(4, 1) } },
  ]);
  expect((await get(`hosts/${card}`)).providers.map(({ name }) => name)).toEqual(['big', 'big card']);
  expect(await berth.api.get('/berth/v1/hosts/bug')).toMatchObject({ status: 404, code: 'berth.provider_not_found' });
});

test('consumers are paged and filtered', async () => {
  expect(await walk('consumers')).toHaveLength(2);
  expect(await walk('consumers', '&provider=big')).toMatchObject([
    { uuid: trainer, hosts: [{ name: 'big' }], allocations: { [card]: { name: 'big card' } } },
  ]);
  expect(await walk('consumers', '&consumer_type=unknown')).toMatchObject([{ project_id: 'web', consumer_type: null }]);
  expect(await walk('consumers', '&project_id=web&provider=big')).toEqual([]);
});

test.each([
  [
    'class',
    [
      ['PGPU', 'PGPU', 1, 2],
      ['VCPU', 'VCPU', 7, 20],
    ],
  ],
  [
    'host',
    [
      ['big', 'PGPU', 1, 2],
      ['big', 'VCPU', 6, 16],
      ['small', 'VCPU', 1, 4],
    ],
  ],
  [
    'project',
    [
      ['lab', 'PGPU', 1, null],
      ['lab', 'VCPU', 6, null],
      ['web', 'VCPU', 1, null],
    ],
  ],
  [
    'aggregate',
    [
      [rack, 'PGPU', 1, 2],
      [rack, 'VCPU', 6, 16],
    ],
  ],
])('usage by %s', async (grouping, rows) => {
  const { usage } = await get(`usage?group_by=${grouping}`);
  expect(usage.map(({ group, resource_class, used, capacity }) => [group, resource_class, used, capacity])).toEqual(
    rows,
  );
});

test.each([
  'hosts?limit=0',
  'hosts?limit=1e3x',
  'usage?group_by=colour',
  'events?after=bad',
  'events?latest=maybe',
  'explain?resources=CUSTOM_NONE:1',
  'consumers?marker=x',
])('%s is refused with a code of its own', async (path) => {
  expect(await berth.api.get(`/berth/v1/${path}`)).toMatchObject({
    status: 400,
    code: expect.stringMatching(/^berth\./),
  });
});

test('retiring names what blocks it, has a preview, removes the whole tree, and leaves a history', async () => {
  const retire = (target) => berth.api.delete(`/berth/v1/hosts/${target}`);
  expect(await retire('big')).toMatchObject({
    status: 409,
    code: 'berth.host_in_use',
    detail: expect.stringContaining(trainer),
  });
  expect((await retire(card)).code).toBe('berth.not_a_host');
  await must(berth.api.delete(`/allocations/${trainer}`));
  expect((await retire('big?dry_run=true')).body.providers).toHaveLength(2);
  expect(await walk('hosts')).toHaveLength(2);
  await must(retire('big'));
  expect((await berth.api.get('/resource_providers')).body.resource_providers).toMatchObject([{ uuid: small }]);
  const { events } = await get(`events?provider=${card}`);
  expect(events.map(({ kind }) => kind)).toEqual([
    'provider.created',
    'provider.inventories',
    'consumer.created',
    'consumer.deleted',
    'provider.deleted',
  ]);
  expect(events.at(-1)).toMatchObject({
    actor: 'admin',
    request_id: expect.stringMatching(/^req-/),
    before: { name: 'big card' },
  });
});

test('room on hosts that are down or disabled, and in a pool that only they draw on, is not available', async () => {
  const add = (name, more) => addProvider(berth.api, { name, inventories: { PCPU: 16 }, ...more });
  const aggregates = [randomUUID()];
  const pool = { inventories: { DISK_GB: 100 }, traits: ['MISC_SHARES_VIA_AGGREGATE'] };
  await add('pool', { ...pool, aggregates });
  await add('lone pool', { ...pool, inventories: { DISK_GB: 7 } });
  await add('disabled', { traits: ['COMPUTE_STATUS_DISABLED'], aggregates });
  await add('failed', { aggregates });
  await addConsumer(berth.api, { [await add('full')]: { PCPU: 16 } });
  expect((await get('hosts/pool')).resources.DISK_GB).toMatchObject({ available: 100, out_of_service: 0 });

  await must(berth.api.patch('/berth/v1/hosts/failed', { state: 'down' }));
  expect((await get('usage')).usage.slice(0, 2)).toMatchObject([
    { group: 'DISK_GB', free: 107, available: 7, out_of_service: 100 },
    { group: 'PCPU', capacity: 48, used: 16, free: 32, available: 0, out_of_service: 32 },
  ]);
  const outputs = await Promise.all([['usage'], ['hosts'], ['host', 'show', 'failed']].map((args) => berth.cli(args)));
  expect(outputs.map(({ stdout }) => stdout)).toEqual([
    expect.stringMatching(/\nPCPU +16 +48 +0 +32 +100%\n/),
    expect.stringMatching(/\ndisabled +out of service .*\nfailed +down .*\nfull +active /),
    expect.stringMatching(/AVAILABLE +OUT OF SERVICE\nfailed +PCPU +0\/16 +0 +16\n/),
  ]);
});

test('following the feed in small pages gives every event once, and then only new ones', async () => {
  const { events, next } = await follow(undefined, 'limit=2');
  expect(events).toEqual((await get('events')).events);
  const consumer = await addConsumer(berth.api, { [small]: { VCPU: 1 } });
  expect((await follow(next, 'limit=2')).events).toMatchObject([{ consumer }]);
});

describeOnPostgres('on a server', () => {
  test('an event that commits after a later one is not skipped', async () => {
    const { next } = await get('events?latest=true&limit=1');
    const [slow, other] = [randomUUID(), await addProvider(berth.api, { inventories: { VCPU: 1 } })];
    // Holds the claim after its journal row has its id.
    await berth.store.sql(`
      CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
      CREATE TRIGGER hold AFTER INSERT ON journal FOR EACH ROW WHEN (NEW.consumer_uuid = '${slow}') EXECUTE FUNCTION hold()`);
    const release = await holdOpen(berth.store, 'SELECT pg_advisory_xact_lock(1)');
    const waiting = claim(berth.api, slow, { [small]: { VCPU: 1 } });
    await untilBlocked(berth.store);
    const quick = await addConsumer(berth.api, { [other]: { VCPU: 1 } });
    const first = await follow(next, 'limit=1');
    await release();
    await must(waiting);
    const second = await follow(first.next, 'limit=1');
    expect([first, second].map(({ events }) => events.flatMap(({ consumer }) => consumer ?? []))).toEqual([
      [quick],
      [slow],
    ]);
  });
});

test('a cursor expires once events after it are pruned', async () => {
  const { next } = await get('events?limit=1');
  await berth.stop();
  Object.assign(berth, await startBerth([...berth.store.flags, '--journal-days', '0']));
  await until(async () => (await get('events')).events.length === 0);
  expect(await berth.api.get(`/berth/v1/events?after=${next}`)).toMatchObject({
    status: 410,
    code: 'berth.cursor_expired',
  });
  expect((await follow((await get('events')).next, '')).events).toEqual([]);
});
