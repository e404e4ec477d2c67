// What the dashboard changes, checked through the API.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { collect } from '../../dist/support/collections.js';
import { useDashboard } from './dashboard.js';
import { figure, follow, panel, press, see, submit } from './page.js';

const site = useDashboard();
const namesOf = async (select) => (await collect(site.client.hosts({ select }))).map(({ name }) => name);
const addHost = (name) => site.client.request('POST', '/resource_providers', { name, uuid: randomUUID() });
const tick = (page, name) => page.getByLabel(`Tick ${name}`, { exact: true }).check();

async function previewLabel(page, key, value) {
  await press(page, 'Label…');
  await page.getByLabel('Key', { exact: true }).fill(key);
  await submit(page, 'Value', value);
  await see(page, /will change$/);
}

async function previewDrain(page, open, name) {
  await open(`hosts/${name}`);
  await follow(page, 'Drain…');
  await press(page, 'Preview drain');
  await see(panel(page, 'Blockers'), 'No stored request');
  await press(page, 'Preview assuming the same resources');
  await page.getByRole('button', { name: 'Preview assuming the same resources' }).waitFor({ state: 'detached' });
  await see(panel(page, 'Steps'), 'Proposed');
  return site.client.getPlan(Number(page.url().split('/').at(-1)));
}

async function startPlan(page) {
  await press(page, 'Start…');
  await press(page, 'Start');
  await see(page, /Berth touches no machine/);
}

site.test('an audit of uploaded owners is repaired after a preview, and undone', async ({ page, open }) => {
  const ledger = async () =>
    (await collect(site.client.consumers({}))).map(({ uuid, allocations }) => [uuid, allocations]);
  const before = await ledger();
  await open('audit');
  await page.getByLabel('Or upload a file').setInputFiles(site.ownersFile);
  await page.getByLabel('Spare consumers').selectOption('0');
  await press(page, 'Run audit');
  await see(panel(page, 'Orphan'), '2 findings');

  await press(page, 'Preview repair…');
  await see(page.getByRole('dialog'), 'Trim');
  assert.deepEqual(await ledger(), before);
  await press(page, 'Repair 3 findings');
  await see(panel(page, 'Orphan'), 'Repaired');
  assert.equal((await ledger()).length, before.length - 2);

  await press(page, 'Undo repair…');
  await press(page, 'Put back');
  await see(panel(page, 'Orphan'), 'Restored');
  assert.deepEqual(await ledger(), before);
  await follow(page, 'Overview');
  await see(panel(page, 'Open findings'), 'Orphan');
});

site.test('an audit that judged nobody is not clean, and hides no orphan', async ({ page, open }) => {
  const { id } = await site.client.createAudit({ resource_provider: 'gpu-02' });
  await open(`audit/${id}`);
  await see(page, 'Not judged');
  await site.client.createAudit({});
  await follow(page, 'Overview');
  await see(panel(page, 'Open findings'), 'No owner has the consumer’s UUID.');
});

site.test('a guard shows before the repair, which waits for a tick', async ({ page, open }) => {
  await open('audit');
  await page.getByLabel('Owners', { exact: true }).fill(`- ID: ${randomUUID()}\n`);
  await page.getByLabel('Spare consumers').selectOption('0');
  await page.getByLabel('trust it to name every owner').check();
  await press(page, 'Run audit');
  await see(page, 'pasted text (1)');
  await press(page, 'Preview repair…');
  await see(page.getByRole('dialog'), /unknown to the ledger: 1 of 1/);
  const repair = page.getByRole('button', { name: /^Repair \d+ findings/ });
  assert.equal(await repair.isDisabled(), true);
  await page.getByLabel('I have checked the owners').check();
  await repair.click({ trial: true });
});

site.test('pasted owners with a bad line are refused, and the line is named', async ({ page, open }) => {
  await open('audit');
  await page.getByLabel('Owners', { exact: true }).fill(`${randomUUID()}\nnot-a-uuid`);
  await press(page, 'Run audit');
  await see(page.getByRole('alert'), /line 2: "not-a-uuid" is not a UUID/);
});

site.test('ticked hosts are labelled, after a preview that changes nothing', async ({ page, open }) => {
  await open('hosts');
  await tick(page, 'node-01');
  await tick(page, 'node-04');
  await previewLabel(page, 'batch', 'one, two');
  assert.deepEqual(await namesOf('batch'), []);
  await press(page, 'Label 2 hosts');
  await see(page, 'Labelled 2 hosts.');
  await follow(page, 'batch=one, two');
  await see(page, '1–2 of 2');
  assert.deepEqual(await namesOf('batch'), ['node-01', 'node-04']);
});

site.test('ticked consumers are labelled', async ({ page, open }) => {
  const { length } = await collect(site.client.consumers({ project_id: 'ci' }));
  await open('consumers?select=@project=ci');
  await tick(page, 'this page');
  await previewLabel(page, 'billing', 'internal');
  await press(page, `Label ${length} consumers`);
  await see(page, `Labelled ${length} consumers.`);
  assert.equal((await collect(site.client.consumers({ select: 'billing=internal' }))).length, length);
});

site.test('a drain is previewed, started and watched to its end', async ({ page, open }) => {
  const { id, steps } = await previewDrain(page, open, 'node-01');
  assert.deepEqual(await namesOf('@name=node-01,@state=active'), ['node-01']);
  await startPlan(page);
  for (let done = 1; done <= steps.length; done++) {
    const { step, lease } = await site.client.leaseStep({ executor: 'test', plan: id });
    await site.client.reportResult(step.id, { outcome: 'succeeded', lease });
    if (done === 1) await see(figure(page, 'Progress'), `1 of ${steps.length} steps`);
  }
  await see(figure(page, 'Progress'), '100%');
  await see(page, 'Its goal holds now.');
  await press(page, 'uncordon them');
  await see(page.getByRole('dialog'), 'node-01');
});

site.test('a cancelled drain leaves no hold', async ({ page, open }) => {
  await previewDrain(page, open, 'node-03');
  await startPlan(page);
  await press(page, 'Cancel plan…');
  await press(page, 'Cancel plan');
  await see(panel(page, 'Steps'), 'Cancelled');
  await see(page, 'Its goal does not hold now.');
  await see(panel(page, 'Left on the hosts'), 'node-03');
  assert.deepEqual(await collect(site.client.consumers({ consumer_type: 'BERTH_HOLD' })), []);
});

site.test('all that match are cordoned across pages, and a down host stays down', async ({ page, open }) => {
  await Promise.all(Array.from({ length: 60 }, (_, index) => addHost(`spare-${index + 10}`)));
  await site.client.changeHost('spare-10', { state: 'down' });
  await open('hosts?search=spare');
  await press(page, 'Next');
  await see(page, '51–60 of 60');
  await press(page, 'Previous');
  for (const [verb, cordoned] of [
    ['Cordon', 59],
    ['Uncordon', 0],
  ]) {
    await tick(page, 'spare-11');
    await press(page, 'Tick all 60 that match');
    await press(page, `${verb}…`);
    await press(page, `${verb} 59 hosts`);
    await see(page, `${verb}ed 59 hosts.`);
    assert.equal((await namesOf('@name=spare-*,@state=cordoned')).length, cordoned);
  }
  assert.deepEqual(await namesOf('@name=spare-*,@state=down'), ['spare-10']);
});

site.test('a star in a ticked name picks no other host', async ({ page, open }) => {
  await addHost('node-*');
  await open('hosts?search=node');
  await tick(page, 'node-*');
  await previewLabel(page, 'odd', 'yes');
  await press(page, 'Label 1 host');
  await see(page, 'Labelled 1 host.');
  assert.deepEqual(await namesOf('odd'), ['node-*']);
});

site.test('a name or a label that is HTML stays text', async ({ page, open }) => {
  const name = '<img src=x onerror="alert(1)">, <b>\\</b>';
  await addHost(name);
  await open('hosts?search=onerror');
  await tick(page, name);
  await previewLabel(page, 'note', '<script>alert(2)</script>');
  await press(page, 'Label 1 host');
  await follow(page, name);
  await page.getByRole('heading', { name, level: 1 }).waitFor();
  await see(page, '<script>alert(2)</script>');
  await follow(page, 'Overview');
  await panel(page, 'Heat map').getByTitle(name).waitFor();
  await see(panel(page, 'Recent events'), name);
  assert.equal(await page.locator('main img, main script').count(), 0);
});

site.test('the events of a deleted host name it, and link to no page', async ({ page, open }) => {
  await addHost('short-lived');
  await site.client.request('DELETE', '/berth/v1/hosts/short-lived');
  await open();
  await see(panel(page, 'Recent events'), 'short-lived');
  assert.equal(await page.getByRole('link', { name: 'short-lived' }).count(), 0);
});

site.test('the overview shows room on a host that is down as out of service', async ({ page, open }) => {
  for (const [name, total] of [
    ['spare', 7],
    ['dead', 48],
  ]) {
    const { uuid } = await addHost(name);
    const inventories = { resource_provider_generation: 0, inventories: { FPGA: { total } } };
    await site.client.request('PUT', `/resource_providers/${uuid}/inventories`, inventories);
  }
  await site.client.request('PATCH', '/berth/v1/hosts/dead', { state: 'down' });
  await open();
  await see(page, '7 available');
  await see(page, '48 out of service');
});
