// nova-moves.js CLOUD_FOLDER PORT: drains, recovers and rebalances a working Nova of three computes with 16 VCPU each.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { berth } from './platform-checks.js';

const [folder, port] = process.argv.slice(2);
const cloud = (verb, argument) => execFileSync(`${folder}/run`, [verb, port, argument]);
const openstack = (line) => execFileSync('openstack', line.split(' '), { encoding: 'utf8' });
const servers = () =>
  JSON.parse(openstack('server list --all-projects --long -f json -c ID -c Name -c Host -c Status'));
const boot = (name, flavor, host) =>
  openstack(`server create --flavor ${flavor} --image cirros --nic none --host ${host} --wait ${name}`);

// As an operator would write it. Debian's `evacuate --wait` fails after it has evacuated, so this one polls.
const MOVE = `
  set -- $(jq -r '.goal, (.consumers[0] | .uuid, (.to.name | rtrimstr(".test")))')
  [ "$1" = recover ] || exec openstack server migrate --live-migration --host "$3" --wait "$2"
  openstack server evacuate --host "$3" "$2"
  while [ "$(openstack server show "$2" -f value -c status)" = REBUILD ]; do sleep 1; done`;

/** Every server is where the ledger has it, and nothing else is held but by holds. A dead host's shares do not count. */
async function assertAgreement(when) {
  const dead = (await berth(0, 'hosts', '--select', '@state=down')).hosts.map(({ name }) => name);
  const { consumers } = await berth(0, 'consumers', '--select', '@type!=BERTH_HOLD');
  const living = ({ hosts }) =>
    hosts.map(({ name }) => name).filter((name, _, all) => all.length === 1 || !dead.includes(name));
  const inNova = servers();
  assert.deepEqual(
    Object.fromEntries(consumers.map((consumer) => [consumer.uuid, living(consumer)])),
    Object.fromEntries(inNova.map(({ ID, Host }) => [ID, [Host.endsWith('.test') ? Host : `${Host}.test`]])),
    when,
  );
  assert.deepEqual(
    inNova.filter(({ Status }) => Status !== 'ACTIVE'),
    [],
    when,
  );
}

/** Runs one step at a time, and compares the ledger with Nova after each. `prelude` is shell to run before a move. */
async function carryOut(goal, flags, outcome, prelude = '') {
  const { id, steps } = await berth(0, 'plan', goal, ...flags, '--assume-same-resources');
  assert.ok(steps.length > 0, `the ${goal} has steps`);
  await berth(0, 'plan', 'start', id);
  for (const step of steps) {
    // A signal to the executor makes it stop after the step that it is running.
    const ran = await berth(
      outcome === 'succeeded' ? 0 : 1,
      'run',
      '--plan',
      id,
      '--exec',
      `kill -TERM $PPID; ${prelude}${MOVE}`,
    );
    assert.deepEqual(
      ran.steps.map(({ state }) => state),
      [outcome],
      `step ${step.id}`,
    );
    await assertAgreement(`after a step of the ${goal}`);
  }
  assert.deepEqual((await berth(0, 'consumers', '--consumer-type', 'BERTH_HOLD')).consumers, []);
  return berth(outcome === 'succeeded' ? 0 : 3, 'plan', 'wait', id);
}

const drain = (outcome, prelude) => carryOut('drain', ['--select', '@name=compute1.test'], outcome, prelude);
const destinations = ({ steps }) => steps.map(({ consumers }) => consumers[0].to.name).toSorted();

// The emptiest compute is disabled, and the other has exactly the room.
boot('web', 'xlarge', 'compute1');
boot('neighbour', 'xlarge', 'compute2');
openstack('compute service set --disable compute3 nova-compute');
const web = servers().find(({ Name }) => Name === 'web').ID;
await berth(0, 'label', 'consumers', '--select', `@name=${web}`, 'app=web');

cloud('fail-migrations', '1');
const rolledBack = await drain('failed');
assert.deepEqual(
  [rolledBack.steps[0].attempts[0].exit_status, rolledBack.left.map(({ consumer }) => consumer)],
  [0, [web]],
);
const refused = await drain('failed', 'openstack compute service set --disable compute2 nova-compute');
assert.deepEqual([refused.steps[0].attempts[0].exit_status, refused.state], [0, 'incomplete']);
openstack('compute service set --enable compute2 nova-compute');
assert.deepEqual(destinations(await drain('succeeded')), ['compute2.test']);
assert.deepEqual(
  (await berth(0, 'consumers', '--select', 'app=web')).consumers.map(({ uuid }) => uuid),
  [web],
);

// Each of the dead compute's two servers exactly fits one of the others.
await berth(0, 'host', 'uncordon', 'compute1.test');
openstack('compute service set --enable compute3 nova-compute');
boot('first', 'xlarge', 'compute1');
boot('third', 'xlarge', 'compute3');
cloud('kill-compute', 'compute2');
openstack('compute service set --down compute2 nova-compute');
await berth(0, 'host', 'down', 'compute2.test');
assert.deepEqual(destinations(await carryOut('recover', [], 'succeeded')), ['compute1.test', 'compute3.test']);

// The evacuated servers still hold their shares on the dead compute. One of these two plans moves such a server.
const doomed = servers().filter(({ Host }) => Host.startsWith('compute3'));
openstack(`server delete --wait ${doomed.map(({ ID }) => ID).join(' ')}`);
assert.deepEqual(destinations(await carryOut('rebalance', [], 'succeeded')), ['compute3.test']);
assert.deepEqual(destinations(await drain('succeeded')), ['compute3.test']);
console.log('Drains, a recovery and a rebalance agree with Nova after each step, through a roll-back and a refusal.');
