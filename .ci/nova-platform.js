// nova-platform.js CLOUD_FOLDER PORT: `berth sync` and `berth run --platform` on a working Nova of three empty computes.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { KeystoneSession } from '../dist/platforms/openstack/session.js';
import { assertOneLine, berth, checksFor, consumer, host, until } from './platform-checks.js';

const [folder, port] = process.argv.slice(2);
const cloud = (verb, argument) => execFileSync(`${folder}/run`, [verb, port, argument]);
const session = new KeystoneSession(process.env);

async function nova(method, path, body) {
  const url = (await session.endpoint('compute')) + path;
  const answer = await session.send({ method, url, body, headers: { 'openstack-api-version': 'compute 2.87' } });
  assert.ok(answer.status < 300, `${method} ${path}: ${JSON.stringify(answer.body)}`);
  return answer.body;
}

const servers = async () => (await nova('GET', '/servers/detail?all_tenants=1')).servers;
const server = async (name) => (await servers()).find((each) => each.name === name);
const nodeOf = (each) => each['OS-EXT-SRV-ATTR:hypervisor_hostname'];
const service = async (name) => (await nova('GET', `/os-services?binary=nova-compute&host=${name}`)).services[0];
const setService = async (name, body) => nova('PUT', `/os-services/${(await service(name)).id}`, body);
const reaches = (name, status) =>
  until(`${name} is ${status}`, async () => {
    const found = await server(name);
    return found?.status === status && !found?.['OS-EXT-STS:task_state'];
  });

async function act(name, body, status) {
  await nova('POST', `/servers/${(await server(name)).id}/action`, body);
  await reaches(name, status);
}

const [{ ID: imageRef }] = JSON.parse(execFileSync('openstack', ['image', 'list', '-f', 'json']));
async function boot(name, on, { group, metadata, flavorRef = '1' } = {}) {
  const hints = group && { 'os:scheduler_hints': { group } };
  await nova('POST', '/servers', {
    server: { name, imageRef, flavorRef, networks: 'none', host: on, metadata },
    ...hints,
  });
  await reaches(name, 'ACTIVE');
}

const { sync, assertAgreement, start, finish, roll, killExecutor } = checksFor('nova', async () =>
  Object.fromEntries((await servers()).map((each) => [each.name, nodeOf(each)])),
);
const drain = (name) => start('drain', '--select', `@name=${name}`);

const { id: group } = (
  await nova('POST', '/os-server-groups', { server_group: { name: 'db', policy: 'anti-affinity' } })
).server_group;
await boot('db1', 'compute1', { group, metadata: { app: 'db', name: 'other', 'two words': 'x' } });
await boot('db2', 'compute2', { group });
// The host that the rule leaves for db1 is the fuller one.
await boot('big', 'compute3', { flavorRef: '8' });
await boot('asleep', 'compute1');
await act('asleep', { 'os-stop': null }, 'SHUTOFF');

await assertOneLine(['sync', 'nova'], { OS_PASSWORD: 'wrong' }, /Keystone refused the login/);
await assertOneLine(
  ['run', '--platform', 'nova'],
  { OS_USERNAME: 'member', OS_PROJECT_NAME: 'demo' },
  /needs an admin/,
);
assert.equal((await sync()).skipped.length, 2);
const { labels } = await consumer('db1');
assert.deepEqual([labels.name, labels.app], ['db1', 'db']);
await assertAgreement('at first');

// The four commands, and Berth's mark on the host.
await finish(await drain('compute1'), 'succeeded');
const [db1, asleep] = [await server('db1'), await server('asleep')];
assert.deepEqual([nodeOf(db1), db1.status, asleep.status], ['compute3.test', 'ACTIVE', 'SHUTOFF']);
assert.match((await service('compute1')).disabled_reason, /^Berth: Plan/);
await berth(0, 'host', 'uncordon', 'compute1');
assert.equal((await sync()).platform.length, 1);
assert.deepEqual([(await service('compute1')).status, (await host('compute1')).state], ['enabled', 'active']);

// Behind Berth's back.
await nova('PUT', `/servers/${asleep.id}`, { server: { name: 'renamed' } });
await act('renamed', { resize: { flavorRef: '2' } }, 'VERIFY_RESIZE');
await act('renamed', { confirmResize: null }, 'SHUTOFF');
await act('db2', { lock: null }, 'ACTIVE');
await sync();
assert.deepEqual(
  [(await consumer('renamed')).uuid, (await consumer('renamed')).request.resources.VCPU],
  [asleep.id, 2],
);
assert.ok(
  (await berth(3, 'plan', 'drain', '--select', '@name=compute2')).blockers.some(({ cause }) => cause === 'never_move'),
);
// A roll stops the locked server for the command, and starts it again.
await roll(
  'test "$(openstack server show db2 -c status -f value)" = SHUTOFF',
  '--select',
  '@name=compute2',
  '--stop-blocked',
  '--no-rebalance',
);
assert.deepEqual(
  [(await server('db2')).status, (await server('db2')).metadata, (await service('compute2')).status],
  ['ACTIVE', {}, 'enabled'],
);
await act('db2', { unlock: null }, 'ACTIVE');
for (const name of ['renamed', 'big']) await nova('DELETE', `/servers/${(await server(name)).id}`);
await until('two are left', async () => (await servers()).length === 2);
await sync();
await assertAgreement('after changes in Nova');

// A roll-back, a time-out and a killed executor, each on the one move that the rule allows.
cloud('fail-migrations', '1');
assert.match(
  (await finish(await drain('compute3'), 'failed')).steps[0].note,
  /live-migration ended as failed, and db1 is ACTIVE on compute3/,
);
cloud('slow', '8');
assert.match((await finish(await drain('compute3'), 'failed', '--timeout', '4s')).steps[0].note, /timed out.*aborted/);
const interrupted = await drain('compute3');
await killExecutor(async () => (await server('db1')).status === 'MIGRATING');
const { attempts } = (await finish(interrupted, 'succeeded')).steps[0];
assert.deepEqual([attempts.length, attempts.at(-1).output], [2, 'db1 is on compute1.test.\n']);
cloud('slow', '0');
await berth(0, 'host', 'uncordon', 'compute3');
await sync();

// A claim that Berth chose a host for is taken over.
const flavor = ['--resource', 'VCPU=1', '--resource', 'MEMORY_MB=1024', '--resource', 'DISK_GB=10'];
const { placements } = await berth(
  0,
  'place',
  ...flavor,
  '--project',
  db1.tenant_id,
  '--label',
  'name=web',
  '--label',
  'tier=front',
);
await boot('web', placements[0].host.name.replace('.test', ''));
await sync();
assert.deepEqual(
  [(await consumer('web')).uuid, (await consumer('web')).labels.tier],
  [(await server('web')).id, 'front'],
);
await assertAgreement('after a take-over');

// A dead host is cordoned while it is only silent, and down once it is fenced.
cloud('kill-compute', 'compute1');
await until('Nova misses compute1', async () => (await service('compute1')).state === 'down');
await sync();
assert.equal((await host('compute1')).state, 'cordoned');
await setService('compute1', { forced_down: true });
await sync();
await finish(await start('recover'), 'succeeded');
assert.equal(nodeOf(await server('db1')), 'compute3.test');
console.log('Nova: syncs, drains, a roll and a recovery agree, through a roll-back, a time-out and a killed executor.');
