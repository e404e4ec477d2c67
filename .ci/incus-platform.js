// incus-platform.js INCUS_FOLDER PORT: `berth sync` and `berth run --platform` on a real Incus cluster of three members.
// It needs the shell function `incus` exported.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { assertOneLine, berth, checksFor, consumer, host, until } from './platform-checks.js';

const [folder, port] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'berth-incus-check-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

async function incus(line) {
  const running = promisify(execFile)('bash', ['-c', 'incus "$@"', 'incus', ...line.split(' ')]);
  running.child.stdin.end();
  return (await running).stdout;
}

const query = async (path) => JSON.parse(await incus(`query /1.0${path}`));
const create = (name, on, config = '') =>
  incus(`init --empty ${name} --target ${on} -c user.owner=ann${config.replace(/^(?=.)| /g, ' -c ')}`);
const whereabouts = async () =>
  Object.fromEntries(
    (await query('/instances?recursion=1&all-projects=true')).map(({ name, location }) => [name, location]),
  );
const { sync, assertAgreement, start, finish, roll, killExecutor } = checksFor('incus', whereabouts);
const drain = (name) => start('drain', '--select', `@name=${name}`);
const schedulerOf = async (name) => (await query(`/cluster/members/${name}`)).config['scheduler.instance'];

async function reopen(name) {
  await berth(0, 'host', 'uncordon', name);
  await sync();
}

await incus('project create shop -c features.profiles=false');
await create('db1', 'n1', 'user.app=db limits.cpu=1 limits.memory=2GiB user.name=other');
await create('db2', 'n2', 'user.app=db limits.memory=1GB');
await create('pinned', 'n1', 'limits.cpu=0-1 limits.memory=10%');
await create('till --project shop', 'n3', 'limits.memory=40%');

const [key, cert] = ['key', 'crt'].map((ending) => join(scratch, `stranger.${ending}`));
execFileSync('openssl', `req -x509 -newkey rsa:2048 -nodes -subj /CN=stranger -keyout ${key} -out ${cert}`.split(' '), {
  stdio: 'ignore',
});
const stranger = { INCUS_CLIENT_CERT: cert, INCUS_CLIENT_KEY: key };
await assertOneLine(['sync', 'incus'], stranger, /does not trust/);
await assertOneLine(['sync', 'incus'], { INCUS_SERVER_CERT: cert }, /Check that INCUS_SERVER_CERT/);
await incus(`config trust add-certificate ${cert} --restricted --projects shop`);
await assertOneLine(['sync', 'incus'], stranger, /restricted/);

assert.equal((await berth(0, 'sync', 'incus', '--cpu-ratio', '8')).skipped.length, 1);
const { VCPU, MEMORY_MB } = (await host('n1')).providers[0].inventories;
const pinned = await consumer('pinned');
assert.deepEqual([pinned.labels.cpus, pinned.request.resources.VCPU, VCPU.allocation_ratio], ['0-1', 2, 8]);
assert.ok(Math.abs(pinned.request.resources.MEMORY_MB - MEMORY_MB.total / 10) <= 1.1);
assert.equal((await consumer('db2')).request.resources.MEMORY_MB, 954);
await assertAgreement('at first');

// The four commands, under a rule and the example script. The rule sends db1 to the fuller member.
const policy = join(scratch, 'policy.json');
writeFileSync(policy, JSON.stringify({ generation: 0, rules: [{ name: 'db', kind: 'apart', select: 'app=db' }] }));
await berth(0, 'policy', 'set', policy, '--script', 'examples/placement-script.js');
await finish(await drain('n1'), 'succeeded');
assert.deepEqual([(await whereabouts()).db1, await schedulerOf('n1')], ['n3', 'manual']);
await reopen('n1');
assert.deepEqual([await schedulerOf('n1'), (await host('n1')).state], [undefined, 'active']);

// The script's checks, on what the sync has read: the pinned CPUs, another owner, and memory for each host.
const place = (code, ...flags) => berth(code, 'place', '--resource', 'VCPU=1', '--resource', 'MEMORY_MB=512', ...flags);
const hostFor = async (...flags) => (await place(0, '--dry-run', ...flags)).placements[0].host.name;
assert.deepEqual([(await whereabouts()).pinned, await hostFor('--label', 'owner=ann')], ['n3', 'n3']);
assert.equal(await hostFor('--label', 'owner=ann', '--label', 'cpus=1'), 'n2');
assert.equal(await hostFor('--label', 'owner=bob'), 'n1');
await berth(0, 'label', 'project', 'default', 'memory-per-host=2GiB');
assert.equal(await hostFor('--label', 'owner=ann'), 'n2');
await berth(0, 'label', 'project', 'default', 'memory-per-host-');

// A claim that Berth chose a host for is taken over.
const { placements } = await place(0, '--label', 'name=web', '--label', 'owner=ann', '--label', 'tier=front');
await create('web', placements[0].host.name, 'limits.memory=512MiB');
await sync();
assert.equal((await consumer('web')).labels.tier, 'front');
await assertAgreement('after a take-over');

// Behind Berth's back.
await incus('move pinned --target n1');
await incus('config set pinned limits.memory=3GiB');
await incus('rename web shopfront');
await incus('delete till --project shop');
const { audit_id: audit } = await sync();
assert.equal((await consumer('pinned')).request.resources.MEMORY_MB, 3072);
await assertAgreement('after changes in Incus');
await berth(0, 'audit', 'undo', audit);
assert.equal((await consumer('till')).project_id, 'shop');
await sync();

// A roll. Incus itself says that each member is empty, and closed to its scheduler, when its command runs.
writeFileSync(
  join(scratch, 'maintain'),
  `${execFileSync('bash', ['-c', 'declare -f incus'])}
  members=$(incus list --all-projects -c L -f csv) && ! grep -qx "$BERTH_HOST" <<<"$members" &&
    test "$(incus cluster get "$BERTH_HOST" scheduler.instance)" = manual`,
);
await roll(`bash ${join(scratch, 'maintain')}`);
assert.deepEqual(await Promise.all(['n1', 'n2', 'n3'].map(schedulerOf)), [undefined, undefined, undefined]);
if ((await whereabouts()).pinned !== 'n1') await incus('move pinned --target n1');
await sync();

// A killed executor, and then a move that Incus refuses because its destination has just died.
const interrupted = await drain('n1');
// An empty container moves in a moment, and the executor then waits half a second before it looks again.
await killExecutor(() => sleep(200, true));
await finish(interrupted, 'succeeded');
await reopen('n1');
await incus('move pinned --target n1');
await berth(0, 'host', 'cordon', 'n2');
await sync();
const doomed = await drain('n1');
execFileSync(`${folder}/run`, ['kill', port, '3']);
await until('n3 is offline', async () => (await query('/cluster/members/n3')).status === 'Offline');
await berth(1, 'run', '--platform', 'incus');
assert.match(
  (await berth(3, 'plan', 'show', doomed.id)).steps[0].note,
  /^Incus refused.*offline.* pinned is on n1\.$/i,
);

// A dead host is cordoned and keeps its instances. Its storage is local, so a recovery gets Incus's reason.
assert.deepEqual((await sync()).consumers, []);
assert.deepEqual([(await host('n3')).state, (await host('n3')).state_reason], ['cordoned', 'It is Offline in Incus.']);
await reopen('n1');
await berth(0, 'host', 'down', 'n3');
assert.match((await finish(await start('recover'), 'failed')).steps[0].note, /^Incus (refused|failed)/);
execFileSync(`${folder}/run`, ['revive', port, '3'], { stdio: 'ignore' });
await until('n3 is back', async () => (await query('/cluster/members/n3')).status === 'Online');
await assertAgreement('when the dead host is back');
assert.equal((await host('n3')).state, 'down');
console.log('Incus: syncs, drains and a roll agree, through a refused move, a killed executor and a dead member.');
