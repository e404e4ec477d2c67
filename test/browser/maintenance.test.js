// Drains, recoveries, rebalances and rolls, with the test as their executor. Each test has a room of its own.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { useDashboard } from './dashboard.js';
import { figure, follow, panel, press, see } from './page.js';

const site = useDashboard({ withDemo: false, withTokens: true, isSignedIn: true });
const ALL_KINDS = ['move', 'stop', 'start', 'maintain_host'];

/** Three hosts, with the guests on the first. A class of the room's own keeps them in it. */
async function room(name, guests) {
  const [{ client }, resourceClass] = [site, `CUSTOM_${name.toUpperCase()}`];
  const hosts = [1, 2, 3].map((number) => ({
    name: `${name}-${number}`,
    labels: { room: name },
    inventories: { [resourceClass]: { total: 8 } },
  }));
  const add = (guest) => ({
    uuid: randomUUID(),
    project_id: 'p',
    user_id: 'u',
    labels: { name: guest },
    request: { resources: { [resourceClass]: 2 } },
  });
  await client.applyFleet({ hosts: hosts.slice(0, 1) });
  if (guests.length > 0) await client.place({ consumers: guests.map(add) });
  await client.applyFleet({ hosts });
}

const stateOf = async (name) => (await site.client.getHost(name)).state;
const lease = (plan, more) => site.client.leaseStep({ executor: 'test', plan, kinds: ALL_KINDS, ...more });
const report = ({ step, lease: held }, outcome, note) =>
  site.client.reportResult(step.id, { outcome, note, lease: held });

async function runAll(plan) {
  for (let taken; (taken = await lease(plan)).step;) await report(taken, 'succeeded');
}

/** The page reads a running plan again by itself. This only spares the test the wait. */
const hurry = (page) => page.clock.fastForward(2000);

async function preview(page, noun) {
  await press(page, `Preview ${noun}`);
  await see(page, /This is a preview/);
  return Number(page.url().split('/').at(-1));
}

async function confirm(page, verb) {
  await press(page.getByRole('dialog'), verb);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

async function start(page) {
  await press(page, 'Start…');
  await confirm(page, 'Start');
}

async function startedDrain(select) {
  const { id } = await site.client.createPlan({ goal: 'drain', select });
  await site.client.startPlan(id);
  return id;
}

site.test(
  'a plan says that it has no executor, is paused and resumed, and retries what failed',
  async ({ page, open }) => {
    await page.clock.install();
    await room('retry', ['ada', 'bo']);
    const id = await startedDrain('@name=retry-1');
    await open(`maintenance/${id}`);
    await see(page, 'No executor is working on this plan.');
    await report(await lease(id), 'failed', 'The disk is full.');
    const second = await lease(id);
    await press(page, 'Pause');
    await see(panel(page, 'Failed steps'), 'The disk is full.');
    assert.equal(
      await panel(page, 'Failed steps')
        .getByRole('link', { name: /^(ada|bo)$/ })
        .count(),
      1,
    );
    await press(page, 'Resume…');
    await confirm(page, 'Resume');
    await see(page, /This page follows along/);
    assert.equal(await page.getByText('No executor is working').count(), 0);

    await press(page, 'Retry…');
    await confirm(page, 'Retry');
    await report(second, 'succeeded');
    await runAll(id);
    await see(page, 'Its goal holds now.');
  },
);

site.test('a step whose executor has died is settled, after a preview', async ({ page, open }) => {
  await room('settle', ['cy']);
  const id = await startedDrain('@name=settle-1');
  await lease(id, { lease_seconds: 1 });
  await open(`maintenance/${id}`);
  await press(panel(page, 'Steps whose executor has gone'), 'Settle…');
  await page.getByLabel('Outcome').selectOption('succeeded');
  await see(page, /The step would end as succeeded/);
  assert.equal((await site.client.getPlan(id)).state, 'running');
  await confirm(page, 'Settle');
  await see(page, 'Its goal holds now.');
});

site.test('"uncordon them" leaves the hosts that others cordoned, before or since', async ({ page, open }) => {
  await room('lift', []);
  await site.client.changeHost('lift-2', { state: 'cordoned' });
  await open(`maintenance/${await startedDrain('room=lift')}`);
  await press(page, 'uncordon them');
  await see(page, '2 hosts will change');
  await site.client.changeHost('lift-3', { state: 'cordoned', state_reason: 'New disks' });
  await press(page, 'Uncordon 2 hosts');
  await see(page, /Uncordoned 1 host\./);
  assert.deepEqual(await Promise.all(['lift-1', 'lift-2', 'lift-3'].map(stateOf)), ['active', 'cordoned', 'cordoned']);
});

site.test('an outdated preview cannot be started, even from a dialog that was open', async ({ page, open }) => {
  await room('stale', ['di']);
  await open('maintenance?select=@name=stale-1');
  const id = await preview(page, 'drain');
  await press(page, 'Start…');
  await see(page, /This cordons 1 host/);
  await site.client.changeHost('stale-2', { state: 'cordoned' });
  await press(page, 'Start');
  await see(page, 'This preview is outdated, and cannot be started.');
  await see(page, /1 step would fail or change, such as to move di from stale-1 to stale-2/);
  assert.equal((await site.client.getPlan(id)).state, 'proposed');
  await press(page, 'Preview again');
  await see(panel(page, 'Steps'), 'stale-3');

  await site.client.changeHost('stale-1', { state: 'down' });
  await press(page, 'Start…');
  await see(page, 'Can no longer move: di.');
});

site.test('a host is marked down, its drain goes out as a recovery, and it is marked up', async ({ page, open }) => {
  await room('dead', ['ed']);
  await open('maintenance?select=@name=dead-1');
  await page.getByLabel('Hosts that have failed').fill('@name=dead-1');
  await page.getByLabel('Reason').fill('No power');
  await press(page, 'Mark down…');
  await confirm(page, 'Mark down 1 host');
  await see(panel(page, 'Hosts that are down'), /No power/);

  const id = await preview(page, 'drain');
  await see(page, `Recover ${id}`);
  await start(page);
  await runAll(id);
  await follow(page, 'Maintenance');
  await see(panel(page, 'Plans').getByRole('listitem').first(), 'Done');
  await press(page.getByRole('listitem', { name: 'dead-1' }), 'Mark up…');
  await confirm(page, 'Mark up 1 host');
  assert.equal(await stateOf('dead-1'), 'active');
});

site.test('a drain of live and down hosts offers a recovery for the down ones', async ({ page, open }) => {
  await room('mixed', ['flo']);
  await site.client.changeHost('mixed-1', { state: 'down' });
  await open('maintenance?select=@name in (mixed-1,mixed-2)');
  const id = await preview(page, 'drain');
  await press(page, 'Preview recovery of the down hosts');
  await see(page, `Recover ${id + 1}`);
  await see(panel(page, 'Steps'), 'flo');
});

site.test('a rebalance is previewed within its limit, and followed', async ({ page, open }) => {
  await page.clock.install();
  await room('even', ['gil', 'hal', 'ida', 'jo']);
  await open('maintenance?select=room=even');
  await page.getByLabel('Goal').selectOption('rebalance');
  await page.getByLabel('Most moves').fill('1');
  const id = await preview(page, 'rebalance');
  await start(page);
  await runAll(id);
  await hurry(page);
  await see(figure(page, 'Progress'), '1 of 1 step');
});

site.test('a roll pauses at a failed host, and goes on without it', async ({ page, open }) => {
  await page.clock.install();
  await room('roll', ['kit']);
  await open('maintenance?goal=roll&select=room=roll');
  await page.getByLabel('In turn by label').fill('room');
  const id = await preview(page, 'roll');
  await start(page);
  const first = await lease(id);
  await report(first, 'failed');
  await hurry(page);
  await see(panel(page, 'Hosts in turn'), 'Failed');
  await press(page, 'Resume…');
  await page.getByLabel('Skip the 1 failed host').check();
  await confirm(page, 'Resume');
  await runAll(id);
  await hurry(page);
  await see(panel(page, 'Hosts in turn'), '2 of 3 hosts');
  assert.equal(await stateOf(first.step.host.name), 'cordoned');
});

site.test(
  'plans are paged, a list of the stranded says that it is cut, and a bad id is named',
  async ({ page, open }) => {
    const { client } = site;
    await client.applyFleet({
      hosts: [{ name: 'alone', labels: { site: 'far' }, inventories: { VCPU: { total: 200 } } }],
    });
    const wanted = () => ({ uuid: randomUUID(), project_id: 'p', user_id: 'u', request: { resources: { VCPU: 1 } } });
    await client.place({ consumers: Array.from({ length: 101 }, wanted) });
    const ids = [];
    while (ids.length < 7) ids.push((await client.createPlan({ goal: 'rebalance', select: 'site=far' })).id);
    await open('maintenance?by=host');
    await press(panel(page, 'Plans'), 'Next');
    await see(panel(page, 'Plans'), `Rebalance ${ids[0]}`);
    await press(page, '101 stranded: see why');
    await see(page, /only the first 100 of 101/);
    await open('maintenance/x1');
    await see(page, /There is no plan 'x1'/);
  },
);
