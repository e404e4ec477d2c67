// The page never misleads: about the age of its data, what a change will touch, or what it leaves out.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { collect } from '../../dist/support/collections.js';
import { useDashboard } from './dashboard.js';
import { panel, press, see, settle, submit } from './page.js';

const site = useDashboard({ withTokens: true, isSignedIn: true });
const API = /\/berth\/v1\//;
const namesOf = async (select) => (await collect(site.client.hosts({ select }))).map(({ name }) => name);
const addHost = (name) => site.client.request('POST', '/resource_providers', { name, uuid: randomUUID() });
const box = (page, name) => page.getByLabel(`Tick ${name}`, { exact: true });

/** Runs the page's clock on until the text shows. */
async function seeInTime(page, text) {
  for (let rounds = 0; !(await page.getByText(text).first().isVisible()); rounds++) {
    assert.ok(rounds < 200, `${text} shows`);
    await page.clock.fastForward(61_000);
  }
}

site.test('each view times out, says how old its data is, and recovers', async ({ page, open }) => {
  const [{ uuid }] = await collect(site.client.consumers({}));
  const { id } = await site.client.createAudit({});
  const views = ['hosts', 'hosts/node-01', 'consumers', `consumers/${uuid}`, 'audit', `audit/${id}`, 'fit?vcpu=1'];
  await page.clock.install();
  for (const view of views) {
    await page.goto('about:blank');
    await open(view);
    await see(page, /^Updated /);
    await settle(page);
    await page.route(API, () => {});
    await seeInTime(page, 'Cannot refresh.');
    await see(page.getByRole('alert'), /timed out.*This is how it stood at \d/);
    assert.equal(await page.getByRole('alert').count(), 1, view);
    // A refresh that is under way may succeed first and take the button away.
    const tryAgain = await page.getByRole('button', { name: 'Try again' }).elementHandle();
    await page.unroute(API);
    await tryAgain.evaluate((button) => button.click());
  }
  await see(page, /^Updated /);
});

site.test('the rows of an old filter cannot be ticked', async ({ page, open }) => {
  await open('hosts');
  await box(page, 'node-01').check();
  await page.route(/search=gpu/, () => {});
  await submit(page, 'Search', 'gpu');
  await page.locator('.loaded[aria-busy=true]').waitFor();
  assert.equal(await page.locator('table input:enabled, table input:checked, .tick-bar button:enabled').count(), 0);
});

site.test('a bulk change is what was previewed: no newcomer, and none that was unticked', async ({ page, open }) => {
  await Promise.all(Array.from({ length: 55 }, (_, index) => addHost(`bulk-${index + 10}`)));
  await open('hosts?search=bulk');
  await press(page, 'Tick all 55 that match');
  await box(page, 'bulk-11').uncheck();
  await see(page, '54 ticked');
  await press(page, 'Cordon…');
  await see(page, '54 of 54 will change');
  await addHost('bulk-late');
  await site.client.changeHost('bulk-12', { state: 'down' });
  await press(page, 'Cordon 54 hosts');
  await see(page, 'Cordoned 53 hosts. Passed over 1 that had changed since the preview.');
  assert.deepEqual(await namesOf('@name=bulk-*,@state!=cordoned'), ['bulk-11', 'bulk-12', 'bulk-late']);
});

site.test('the holders of a host add up to its use, whatever they hold elsewhere', async ({ page, open }) => {
  const { resources } = await site.client.getHost('node-08');
  await open('hosts/node-08');
  await see(panel(page, 'Holders'), 'Holds here');
  const cells = await panel(page, 'Holders').locator('td.wide').allTextContents();
  assert.equal(
    cells.reduce((sum, text) => sum + Number.parseInt(text), 0),
    resources.VCPU.used,
  );
});

site.test('a history and the audits say that there are more, and page to them', async ({ page, open }) => {
  await addHost('busy');
  for (let round = 1; round <= 13; round++) {
    await site.client.changeHost('busy', { labels: { round: String(round) } });
    await site.client.createAudit({});
  }
  await open('hosts/busy');
  const history = panel(page, 'History');
  await see(history, '1–12, and there are more');
  await press(history, 'Next');
  await see(history, '13–14');
  await see(history, '+round=1');
  await press(history, 'Previous');
  await see(history, 'round=12 → 13');

  await open('audit');
  await see(page, '1–10, and there are more');
  await press(page, 'Next');
  await see(page, 'Audit 1');
});

site.test('a repair whose answer is lost is not called a failure', async ({ page, open, refusals }) => {
  refusals.push(504);
  await open('audit');
  await page.getByLabel('Or upload a file').setInputFiles(site.ownersFile);
  await page.getByLabel('Spare consumers').selectOption('0');
  await press(page, 'Run audit');
  await press(page, 'Preview repair…');
  let reachesBerth = false;
  await page.route(/\/repair$/, async (route) => {
    if (reachesBerth) await route.fetch();
    await route.fulfill({ status: 504, body: 'Gateway timeout' });
  });
  await press(page, 'Repair 3 findings');
  await see(page.getByRole('dialog'), /It may have been done all the same/);
  assert.equal(await page.getByRole('alert').count(), 0);

  reachesBerth = true;
  await press(page, 'Repair 3 findings');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await see(panel(page, 'Orphan'), 'Repaired');
});

site.test('a bad id in the address is named', async ({ page, open, refusals }) => {
  refusals.push(404);
  for (const section of ['audit', 'maintenance', 'hosts', 'consumers']) {
    await page.goto('about:blank');
    await open(`${section}/oops`);
    await see(page.getByRole('alert'), /'oops'/);
    assert.doesNotMatch(await page.getByRole('main').textContent(), /NaN/);
  }
});
