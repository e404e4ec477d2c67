// Finding a host, a guest or room for one, with tokens and behind a prefix.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { collect } from '../../dist/support/collections.js';
import { useDashboard } from './dashboard.js';
import { follow, panel, press, see, settle, submit } from './page.js';

const site = useDashboard({ withTokens: true, isSignedIn: true, prefix: '/placement' });
const leads = (scope) => scope.locator('td.lead').allTextContents();
const focused = (page) => page.evaluate(() => document.activeElement.textContent);

async function tabsTo(page, text) {
  let presses = 0;
  for (; presses < 200 && !(await focused(page)).startsWith(text); presses++) await page.keyboard.press('Tab');
  return presses;
}

site.test('a request takes units, and names the host that a placement would choose', async ({ page, open }) => {
  await open('fit');
  await page.getByLabel('vCPU').fill('2');
  await page.getByLabel('Disk').fill('0.5 TiB');
  await submit(page, 'Memory', '64 GiB');
  await see(page, /1 × 2\svCPU\s· 64\sGiB\smemory\s· 512\sGiB\sdisk/);
  const request = { resources: { VCPU: 2, MEMORY_MB: 65_536, DISK_GB: 512 } };
  const consumers = [{ uuid: randomUUID(), project_id: 'default', user_id: 'default', request }];
  const { placements } = await site.client.place({ consumers, dry_run: true });
  assert.deepEqual(await leads(panel(page, 'Would be chosen')), [placements[0].host.name]);
  await submit(page, 'Memory', '64 apples');
  await see(page.getByRole('alert'), /Memory takes a size such as 64 GiB/);
});

site.test('a mistyped class gets a suggestion', async ({ page, open, refusals }) => {
  refusals.push(400);
  await open('fit');
  await submit(page, 'Other resources', 'gpu=1');
  await follow(page, 'PGPU');
  await see(panel(page, 'Would be chosen'), 'gpu-02');
});

site.test('a request keeps the rules that its labels bring', async ({ page, open, refusals }) => {
  refusals.push(409);
  await open('fit?vcpu=1&count=8');
  await see(page, 'It fits.');
  await submit(page, 'Labels, for the rules', 'app=db');
  await see(page, 'It does not fit.');
  await see(panel(page, 'Funnel'), /db-apart/);
  await submit(page, 'How many', '1');
  await see(panel(page, 'Would be chosen'), /of db-home/);
});

site.test('one search finds a host or a guest, and a guest goes by its name', async ({ page, open }) => {
  const [{ uuid }] = await collect(site.client.consumers({ provider: 'node-01' }));
  await site.client.labelConsumer(uuid, { labels: { name: 'billing-7' } });
  await open('audit');
  await submit(page, 'Find', (await site.client.getHost('gpu-01')).uuid.slice(0, 6));
  await see(panel(page, 'Hosts'), 'gpu-01');
  for (const text of [uuid.slice(0, -1), 'BILLING']) {
    await submit(page, 'Find', text);
    await see(page, `Results for “${text}”`);
    await settle(page);
    await see(panel(page, 'Hosts'), 'No hosts match');
    await see(panel(page, 'Consumers'), 'billing-7');
  }
  await follow(page, 'node-01');
  await see(panel(page, 'Holders'), 'billing-7');
  await open('consumers?search=billing');
  await page.getByLabel('Tick billing-7').check();
  await press(page, 'Label…');
  await submit(page, 'Key', 'tier');
  await see(page.getByRole('dialog'), 'billing-7');
});

site.test('hosts are sorted by their fullest class, and narrowed to those over capacity', async ({ page, open }) => {
  await open('hosts');
  await press(page, 'Fullest');
  await page.locator('th[aria-sort=descending]').waitFor();
  await settle(page);
  const shares = (await page.locator('td[data-title=Fullest] b').allTextContents()).map(Number.parseFloat);
  assert.deepEqual(
    shares,
    shares.toSorted((a, b) => b - a),
  );
  assert.equal((await leads(page))[0], 'node-03');
  await page.getByLabel('Only over capacity').click();
  await page.waitForURL(/over_capacity=true/);
  await press(page, 'Tick all 1 that match');
  await press(page, 'Cordon…');
  await see(page.getByRole('dialog'), '1 of 1 will change');
  await see(page.getByRole('dialog'), 'node-03');
});

site.test('a list’s first action is a few keys away', async ({ page, open }) => {
  await open('hosts');
  await see(page, 'node-08');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  assert.ok((await tabsTo(page, 'Tick all')) <= 5);
  await page.keyboard.press('Enter');
  await see(page, 'Label…');
  assert.ok((await tabsTo(page, 'Label…')) <= 2);
  await press(page, 'Clear');
  await page.getByLabel('Tick node-08').press('Space');
  await see(page, '1 ticked');
  await page.keyboard.press('Enter');
  assert.equal(await focused(page), 'Label…');
});

site.test('the shell links to the API reference', async ({ page, open }) => {
  await open('hosts');
  const href = await page.getByRole('link', { name: 'API reference' }).getAttribute('href');
  assert.equal(href, `${site.url}/docs`);
  assert.equal((await fetch(href)).status, 200);
});
