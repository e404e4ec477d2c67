import { randomUUID } from 'node:crypto';
import { fileWith } from '../../../support/audits.ts';
import { startBerth, useBerth } from '../../../support/berth.ts';
import { addConsumer, addProvider, generationOf, must } from '../../../support/ledger.ts';
import { createStore } from '../../../support/store.ts';

const berth = useBerth();
const get = (path) => must(berth.api.get(`/berth/v1/${path}`));
const patch = (path, body) => berth.api.patch(`/berth/v1/${path}`, body);
const label = (request) => berth.api.post('/berth/v1/labels', request);
const host = (name) => addProvider(berth.api, { name, inventories: { VCPU: 8 } });
const events = async (query, kind) =>
  (await get(`events?${query}`)).events.filter((each) => each.kind.startsWith(kind));
const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`k${n}`, 'v']));

test("a host's state and labels change without its generation, and only changes are journalled", async () => {
  const uuid = await host('one');
  const generation = await generationOf(berth.api, uuid);
  await must(patch('hosts/one', { labels: { room: 'a', constructor: 'x' } }));
  const edit = { state: 'cordoned', labels: { constructor: null, absent: null } };
  expect(await must(patch(`hosts/${uuid}`, edit))).toMatchObject({ state: 'cordoned', providers: [{ generation }] });
  await must(patch('hosts/one', edit));
  expect((await events('provider=one', 'host.')).map(({ kind, before, after }) => [kind, before, after])).toEqual([
    ['host.labels', {}, { room: 'a', constructor: 'x' }],
    ['host.state', { state: 'active' }, { state: 'cordoned' }],
    ['host.labels', { room: 'a', constructor: 'x' }, { room: 'a' }],
  ]);
});

test("a consumer's labels change its revision but not its generation", async () => {
  const uuid = await addConsumer(berth.api, { [await host()]: { VCPU: 1 } });
  const revision = async () => (await berth.editDatabase(`SELECT revision FROM consumers WHERE uuid = '${uuid}'`))[0];
  const [before, firstRevision] = [await get(`consumers/${uuid}`), await revision()];
  const after = await must(patch(`consumers/${uuid}`, { labels: { app: 'db' } }));
  expect(after).toEqual({ ...before, labels: { app: 'db' }, updated_at: after.updated_at });
  expect(after.updated_at > before.updated_at).toBe(true);
  expect(await revision()).not.toEqual(firstRevision);
  expect(await must(patch(`consumers/${uuid}`, { labels: { app: 'db' } }))).toEqual(after);
  const [event, ...others] = await events(`consumer=${uuid}`, 'consumer.updated');
  expect([event.after, others]).toEqual([{ ...event.before, labels: { app: 'db' } }, []]);
  expect(event.before.allocations).not.toEqual({});
});

test('a hold keeps its own two labels, which leave room for 64 others', async () => {
  const uuid = await addConsumer(berth.api, { [await host()]: { VCPU: 1 } });
  const marks = { 'berth/held-for': randomUUID(), 'berth/held-type': 'INSTANCE' };
  await berth.editDatabase(
    `UPDATE consumers SET consumer_type = 'BERTH_HOLD', labels = '${JSON.stringify(marks)}' WHERE uuid = '${uuid}'`,
  );
  const labels = { ...many(64), 'berth/held-for': null, 'berth/held-type': 'OTHER' };
  expect((await must(patch(`consumers/${uuid}`, { labels }))).labels).toEqual({ ...many(64), ...marks });
  expect((await patch(`consumers/${uuid}`, { labels: { more: '' } })).detail).toContain('would have 65 labels');
});

test('any project exists, and has a row only while it has labels', async () => {
  const [id, path] = ['a/b é', 'projects/a%2Fb%20%C3%A9'];
  expect(await get(path)).toEqual({ id, labels: {} });
  for (const _ of [1, 2]) await must(patch(path, { labels: { tier: 'gold' } }));
  expect(await get(path)).toEqual({ id, labels: { tier: 'gold' } });
  for (const _ of [1, 2]) await must(patch(path, { labels: { tier: null } }));
  expect((await events('', 'project.')).map(({ after }) => after)).toEqual([
    { id, labels: { tier: 'gold' } },
    { id, labels: {} },
  ]);
  expect(await berth.editDatabase('SELECT id FROM projects')).toEqual([]);
});

test('many hosts are labelled after a preview, all or none', async () => {
  for (const name of ['rack-1', 'rack-2', 'rack-X']) await host(name);
  await must(patch('hosts/rack-1', { labels: { row: '1' } }));
  const request = { kind: 'hosts', select: '@name=rack-*', labels: { row: '1' } };
  const preview = await must(label({ ...request, dry_run: true }));
  expect(preview).toMatchObject({ dry_run: true, matched: 3, changed: [{ name: 'rack-2' }, { name: 'rack-X' }] });
  expect(await must(label(request))).toEqual({ ...preview, dry_run: false });
  expect(await must(label({ ...request, search: 'k-x', labels: many(63) }))).toMatchObject({ matched: 1 });
  expect((await label({ ...request, labels: { more: '' } })).detail).toContain('rack-X would have 65 labels');
  expect((await get('hosts?select=more')).hosts).toEqual([]);
});

test('many consumers are labelled after a preview', async () => {
  const uuid = await addConsumer(berth.api, { [await host('home')]: { VCPU: 1 } });
  const request = { kind: 'consumers', select: '@host=home', labels: { 'berth/move': 'never' } };
  const changed = [{ uuid, name: uuid, labels: request.labels }];
  expect(await must(label({ ...request, dry_run: true }))).toEqual({ dry_run: true, matched: 1, changed });
  expect(await must(label(request))).toEqual({ dry_run: false, matched: 1, changed });
  expect(await must(label(request))).toEqual({ dry_run: false, matched: 1, changed: [] });
});

test('a change to many leaves down and provisioning hosts so, unless it names their state', async () => {
  for (const state of ['active', 'cordoned', 'down', 'provisioning'])
    await must(patch(`hosts/${await host(`was-${state}`)}`, { state }));
  const statesAfter = async (state, terms = '') => {
    await must(label({ kind: 'hosts', select: `@name=was-*${terms}`, state }));
    return (await get('hosts?select=@name=was-*')).hosts.map((each) => each.state).join(' ');
  };
  expect(await statesAfter('cordoned')).toBe('cordoned cordoned down provisioning');
  expect(await statesAfter('active', ',@state=*,@state!=active')).toBe('active active down provisioning');
  expect(await statesAfter('down')).toBe('down down down provisioning');
  expect(await statesAfter('active', ',@state=down')).toBe('active active active provisioning');
});

test('bad requests are refused with the cause', async () => {
  await addProvider(berth.api, { name: 'card', parent: await host('whole') });
  const all = { kind: 'hosts', select: '@name=*' };
  const refusals = [
    [patch('hosts/card', { state: 'down' }), 400, 'card is not a host: it is part of whole'],
    [patch('hosts/hole', { state: 'down' }), 404, 'nearest names are'],
    [patch('hosts/whole', { state: 'off' }), 400, "'off' is not one of"],
    [patch('hosts/whole', { labels: { '@name': 'x' } }), 400, "'@name' is not a label's key"],
    [patch('hosts/whole', { labels: { rack: 1 } }), 400, 'labels.rack: it must be text'],
    [patch('hosts/whole?dry_run=true', { state: 'down' }), 400, "'dry_run' was unexpected"],
    [patch(`consumers/${randomUUID()}`, { labels: {} }), 404, 'No consumer has the UUID'],
    [patch(`projects/${'p'.repeat(256)}`, { labels: {} }), 400, 'at most 255 characters'],
    [label(all), 400, 'nothing to change'],
    [label({ ...all, select: '', labels: {} }), 400, 'it is empty'],
    [label({ ...all, state: 'provisioning' }), 400, 'one host at a time'],
    [label({ ...all, kind: 'consumers', state: 'down' }), 400, 'only hosts have a state'],
  ];
  for (const [answer, status, cause] of refusals)
    expect(await answer).toMatchObject({ status, detail: expect.stringContaining(cause) });
});

test('too many at once are refused, by their number or by the size of their labels', async () => {
  await berth.editDatabase(
    "INSERT INTO providers (uuid, name) SELECT gen_random_uuid(), 'mass-' || n FROM generate_series(1, 20001) AS n",
  );
  const labels = Object.fromEntries(Object.keys(many(64)).map((key) => [key, 'v'.repeat(1024)]));
  expect(await label({ kind: 'hosts', select: '@name=mass-*', state: 'down' })).toMatchObject({
    code: 'berth.too_many',
    detail: expect.stringContaining('picks 20001 hosts'),
  });
  expect((await label({ kind: 'hosts', select: '@name=mass-2*', labels })).code).toBe('berth.too_many');
});

test('setting a state through /labels takes the right to update hosts', async () => {
  const store = await createStore();
  const strict = await startBerth([...store.flags, '--access-rules', fileWith('"berth:hosts:update": "!"')]);
  const post = (fields) => strict.api.post('/berth/v1/labels', { kind: 'hosts', select: '@name=*', ...fields });
  const statuses = [(await post({ labels: { a: 'b' } })).status, (await post({ state: 'down' })).status];
  await strict.stop();
  await store.drop();
  expect(statuses).toEqual([200, 403]);
});
