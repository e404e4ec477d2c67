import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { startBerth, useBerth } from '../support/berth.ts';
import { addConsumer, addProvider, claim, must, replacePart, usagesOf } from '../support/ledger.ts';
import { pictureOf } from '../support/picture.ts';
import { editing, startProxy } from '../support/placement-proxy.ts';
import { runBerth } from '../support/process.js';
import { createStore, describeOnPostgres } from '../support/store.ts';
import { holdOpen, until, untilBlocked } from '../support/waiting.ts';

const source = useBerth(['--standard-traits', 'HW_FROM_THE_FUTURE', '--standard-classes', 'QUBIT']);
const [host, gpu, aggregate, untyped] = ['a', 'b', 'c', 'd'].map((digit) => digit + randomUUID().slice(1));
const onHost = `/resource_providers/${host}`;
const COUNT_ROWS = `SELECT ((SELECT count(*) FROM providers) + (SELECT count(*) FROM consumers)
  + (SELECT count(*) FROM traits WHERE name IN ('CUSTOM_GOLD', 'HW_FROM_THE_FUTURE')))::int AS count`;
let server;
let store;
let proxy;

beforeAll(async () => {
  const { api } = source;
  await must(api.put('/traits/CUSTOM_GOLD'));
  await must(api.put('/resource_classes/CUSTOM_FPGA'));
  const traits = ['CUSTOM_GOLD', 'HW_FROM_THE_FUTURE'];
  await addProvider(api, { uuid: host, name: 'host', inventories: { VCPU: 16 }, traits, aggregates: [aggregate] });
  await addProvider(api, { uuid: gpu, name: 'gpu', parent: host, inventories: { CUSTOM_FPGA: 4, QUBIT: 2 } });
  server = await addConsumer(api, { [host]: { VCPU: 1 } });
  await must(claim(api, server, { [host]: { VCPU: 7 }, [gpu]: { CUSTOM_FPGA: 1 } }, { consumer_generation: 1 }));
  await must(claim(api.at(28), untyped, { [host]: { VCPU: 3 } }, { consumer_type: undefined, project_id: "o'é" }));
  // Over capacity, and both amounts now break the units.
  await must(replacePart(api, host, 'inventories', { VCPU: { total: 4, step_size: 2, allocation_ratio: 0.1 + 0.2 } }));
  await source.editDatabase("UPDATE consumers SET updated_at = '2020-02-03T04:05:06Z'");
});
beforeEach(async () => (store = await createStore()));
afterEach(async () => {
  proxy?.stop();
  await store.drop();
});

const argumentsFor = (url) => ['import', '--from', url, '--token', 'admin', ...store.flags];

async function importThrough(intercept, ...flags) {
  proxy = await startProxy(source.api, intercept);
  return runBerth([...argumentsFor(proxy.url), ...flags]);
}

/** An `intercept` that does something once, as the second reading starts. */
const betweenReadings = (act) => async (request, forward) => {
  if (request.reading === 2 && request.path === '/resource_classes') await act();
  return forward();
};

async function served(look) {
  const berth = await startBerth(store.flags);
  return look(berth).finally(() => berth.stop());
}

async function expectRefusal({ code, stderr }, phrase) {
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(phrase) });
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(await store.sql(COUNT_ROWS)).toEqual([{ count: 0 }]);
}

test('it migrates, copies everything with GETs alone, and the copy can be audited and written to at once', async () => {
  await store.drop();
  store = await createStore({ migrated: false });
  const { stdout } = await importThrough(undefined, '--json', '--concurrency', '1');
  expect(JSON.parse(stdout)).toEqual({
    source: proxy.url,
    microversion: '1.39',
    providers: 2,
    consumers: 2,
    allocations: 3,
    custom_classes: 1,
    custom_traits: 1,
    added_standard_classes: ['QUBIT'],
    added_standard_traits: ['HW_FROM_THE_FUTURE'],
    usage_differences: [],
  });
  expect(proxy.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(proxy.mostAtOnce).toBe(1);
  await served(async ({ api, cli }) => {
    expect(await pictureOf(api)).toEqual(await pictureOf(source.api));
    const audit = await cli(['audit', '--owners', '-', '--json'], { input: server });
    const { findings } = JSON.parse(audit.stdout);
    expect(findings).toContainEqual(expect.objectContaining({ kind: 'orphan', consumer: untyped, action: 'delete' }));
    expect(findings.map(({ kind }) => kind)).not.toContain('counter_drift');
    const [now, since] = await Promise.all(
      ['', '?from=2020-01-01'].map((query) => must(api.get(`/berth/v1/usage${query}`))),
    );
    expect(since.usage.map(({ mean }) => mean)).toEqual(now.usage.map(({ used }) => used));
    await must(claim(api, server, { [gpu]: { QUBIT: 1 } }, { consumer_generation: 2 }));
    await addProvider(api, { parent: host });
  });
  const again = await runBerth(argumentsFor(proxy.url));
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('Berth is not empty: it has 3 providers') });
});

test('usage that no visible allocation explains is reported, and not counted', async () => {
  const { stdout } = await importThrough(editing({ [`${onHost}/usages`]: ({ usages }) => (usages.VCPU += 5) }));
  expect(stdout).toMatch(/2 providers, 2 consumers, 3 allocations[^]*host +VCPU +15 +10/);
  expect(await served(({ api }) => usagesOf(api, host))).toEqual({ VCPU: 10 });
});

test('an older source is read at its own microversion, and its consumers are untyped', async () => {
  await importThrough(editing({ '/': ({ versions }) => (versions[0].max_version = '1.28') }));
  expect(proxy.requests.at(-1).headers['openstack-api-version']).toBe('placement 1.28');
  expect(await store.sql('SELECT DISTINCT consumer_type FROM consumers')).toEqual([{ consumer_type: null }]);
});

test('UUIDs in other spellings are asked for as spelled, and become one identity', async () => {
  const respell = (text) => text.replaceAll(untyped, untyped.toUpperCase()).replaceAll(host, host.replaceAll('-', ''));
  await importThrough(async ({ path }, forward) => {
    if (path !== respell(path)) return { status: 404, body: {} };
    const answer = await forward();
    return { ...answer, body: JSON.parse(respell(JSON.stringify(answer.body))) };
  });
  expect(await served(({ api }) => pictureOf(api))).toEqual(await pictureOf(source.api));
});

test('a parent is written before its child, however they are listed', async () => {
  const reverse = (body) => (body.resource_providers = body.resource_providers.toReversed());
  await importThrough(editing({ '/resource_providers': reverse }));
  expect(await store.sql('SELECT name FROM providers ORDER BY ordinal')).toEqual([{ name: 'host' }, { name: 'gpu' }]);
});

test('passing failures are tried again', async () => {
  const failures = [null, { status: 503 }, { status: 429 }, { status: 200 }];
  const result = await importThrough(({ path }, forward) =>
    path === `${onHost}/traits` && failures.length > 0 ? failures.shift() : forward(),
  );
  expect(result).toMatchObject({ code: 0, stderr: '' });
});

test.each([
  [500, 5, 'It was asked 5 times'],
  [401, 1, 'Check --token'],
  [403, 1, 'the admin role'],
  [404, 1, 'deleted during the import'],
])('a lasting %i ends the import after %i tries', async (status, tries, advice) => {
  const failing = `${onHost}/usages`;
  await expectRefusal(await importThrough(({ path }, forward) => (path === failing ? { status } : forward())), advice);
  expect(proxy.requests.filter(({ path }) => path === failing)).toHaveLength(tries);
});

test.each([
  ['Import needs 1.28', '/', ({ versions }) => (versions[0].max_version = '1.27')],
  ["Check that --from is Placement's endpoint", '/', (body) => delete body.versions],
  [
    `consumers ${untyped} and ${untyped.toUpperCase()} are one UUID`,
    `${onHost}/allocations`,
    ({ allocations }) => (allocations[untyped.toUpperCase()] = allocations[untyped]),
  ],
  ["aggregate 'east' is not a UUID", `${onHost}/aggregates`, ({ aggregates }) => aggregates.push('east')],
  ['host has no root', '/resource_providers', (body) => (body.resource_providers[0].parent_provider_uuid = gpu)],
  ['/resource_providers/0/name must match', '/resource_providers', (body) => (body.resource_providers[0].name = '\0')],
  ['negative allocation_ratio', `${onHost}/inventories`, ({ inventories }) => (inventories.VCPU.allocation_ratio = -1)],
  ['holds VCPU on host, which has no such', `${onHost}/inventories`, ({ inventories }) => delete inventories.VCPU],
  [`consumer ${untyped} does not show`, `/allocations/${untyped}`, (body) => (body.allocations = {})],
])('a source that cannot be imported is refused: %s', async (phrase, path, edit) => {
  await expectRefusal(await importThrough(editing({ [path]: edit })), phrase);
});

test('changes between the readings are named, though they move no generation', async () => {
  const { api } = source;
  const leaving = await addConsumer(api, { [gpu]: { QUBIT: 1 } });
  const change = async () => {
    await must(api.delete(`/allocations/${leaving}`));
    await must(api.put(onHost, { name: 'renamed' }));
    await must(api.put('/traits/CUSTOM_LATE'));
  };
  const result = await importThrough(betweenReadings(change), '--json');
  await must(api.put(onHost, { name: 'host' }));
  await must(api.delete('/traits/CUSTOM_LATE'));
  await expectRefusal(result, 'The source changed while it was read');
  expect(JSON.parse(result.stdout).reasons).toEqual([
    'trait CUSTOM_LATE was created',
    'provider renamed changed (name)',
    'provider gpu changed (allocations, usages)',
    `consumer ${leaving} was deleted`,
  ]);
});

test('without --token it logs in to Keystone, and never sends BERTH_TOKEN', async () => {
  proxy = await startProxy(source.api, ({ path }, forward) =>
    path === '/v3/auth/tokens' ? { status: 201, headers: { 'x-subject-token': 'admin' }, body: {} } : forward(),
  );
  const run = (env) =>
    runBerth(['import', '--from', proxy.url, ...store.flags], { env: { BERTH_TOKEN: 'own', ...env } });
  await expectRefusal(await run({}), 'pass --token, or source an openrc file');
  expect(proxy.requests).toEqual([]);
  expect(await run({ OS_AUTH_URL: proxy.url, OS_USERNAME: 'admin', OS_PASSWORD: 'secret' })).toMatchObject({ code: 0 });
});

test('a password in --from is refused, and not repeated', async () => {
  const result = await runBerth(argumentsFor(source.url.replace('//', '//admin:hunter2@')));
  await expectRefusal(result, '--from must look like');
  expect(result.stderr).not.toContain('hunter2');
});

/** Starts an import, and gives the function that kills it. */
function startImport(url) {
  const child = spawn(process.execPath, ['dist/cli/main.js', ...argumentsFor(url)], { stdio: 'ignore' });
  return () => Promise.all([once(child, 'close'), child.kill('SIGKILL')]);
}

test('killed while it reads, it leaves Berth empty', async () => {
  proxy = await startProxy(
    source.api,
    betweenReadings(() => new Promise(() => {})),
  );
  const kill = startImport(proxy.url);
  await until(() => proxy.requests.filter(({ path }) => path === '/resource_classes').length === 2);
  await kill();
  expect(await store.sql(COUNT_ROWS)).toEqual([{ count: 0 }]);
  expect(await runBerth(argumentsFor(source.url))).toMatchObject({ code: 0 });
});

describeOnPostgres('beside other connections', () => {
  test('killed with its providers written, it leaves Berth empty', async () => {
    const release = await holdOpen(store, 'LOCK TABLE allocations IN SHARE MODE');
    const kill = startImport(source.url);
    await untilBlocked(store);
    await kill();
    await release();
    expect(await store.sql(COUNT_ROWS)).toEqual([{ count: 0 }]);
    expect(await runBerth(argumentsFor(source.url))).toMatchObject({ code: 0 });
  });

  test('a running replica sees the result in its next read', () =>
    served(async ({ api }) => {
      await pictureOf(api);
      await runBerth(argumentsFor(source.url));
      expect(await pictureOf(api)).toEqual(await pictureOf(source.api));
      const { events } = await must(api.get('/berth/v1/events'));
      expect(events.at(-1)).toMatchObject({ kind: 'fleet.reloaded', after: { source: source.url, providers: 2 } });
    }));

  test('a write that is still uncommitted when the import is ready wins, and the import is refused', async () => {
    const commit = await holdOpen(store, "INSERT INTO providers (uuid, name) VALUES (gen_random_uuid(), 'rival')");
    const importing = runBerth(argumentsFor(source.url));
    await untilBlocked(store);
    await commit();
    expect(await importing).toMatchObject({ code: 1, stderr: expect.stringContaining('it has 1 provider and') });
    expect(await store.sql(COUNT_ROWS)).toEqual([{ count: 1 }]);
  });
});
