// Each view on the demo fleet, which nothing here changes.
import assert from 'node:assert/strict';
import { collect } from '../../dist/support/collections.js';
import { useDashboard } from './dashboard.js';
import { figure, follow, panel, press, see, settle, submit } from './page.js';

const site = useDashboard();

site.test('the overview shows use, marks the host that is over capacity, and regroups', async ({ page, open }) => {
  await open();
  await see(figure(page, 'vCPU'), /^\d+%$/);
  await see(panel(page, 'Largest projects'), 'web');
  await panel(page, 'Recent events').getByRole('listitem').first().waitFor();
  const map = panel(page, 'Heat map');
  await see(map, 'room a');
  const shape = await map
    .getByTitle(/^node-03: .*over capacity/)
    .evaluate((cell) => getComputedStyle(cell, '::after').clipPath);
  assert.match(shape, /^polygon/);

  await page.getByLabel('Group by').selectOption('aggregate');
  await page.waitForURL(/group=aggregate/);
  await page.reload();
  await see(map, /^aaaaaaaa…/);
});

site.test('the overview refreshes by itself, but not while it is hidden', async ({ page, open }) => {
  const hide = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, hidden);
  const refresh = () => page.waitForResponse(/usage$/);
  await page.clock.install();
  await open();
  await see(page, 'room a');
  await settle(page);
  await Promise.all([refresh(), page.clock.runFor(61_000)]);

  await hide(true);
  await page.waitForTimeout(300);
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.clock.runFor(120_000);
  await page.waitForTimeout(300);
  assert.deepEqual(requests, []);
  await Promise.all([refresh(), hide(false)]);
});

site.test('hosts are searched, selected and sorted, and the URL keeps all three', async ({ page, open, refusals }) => {
  await open('hosts');
  await submit(page, 'Search', 'NODE');
  await submit(page, 'Selector', '@name in (node-01,node-03,gpu-01)');
  await press(page, 'vCPU');
  await page.waitForURL(/sort=VCPU/);
  await page.reload();
  await see(page, '1–2 of 2');
  assert.deepEqual(await page.locator('td.lead').allTextContents(), ['node-03', 'node-01']);

  await submit(page, 'Search', 'no such host');
  await see(page, 'No hosts match');
  refusals.push(400);
  await submit(page, 'Selector', '@colour=red');
  await see(page.getByRole('alert'), /The selector '@colour=red' is not valid/);
});

site.test('a host leads to its tree, its holders and their histories', async ({ page, open }) => {
  await open('hosts');
  await follow(page, 'gpu-01');
  await see(panel(page, 'Tree'), 'gpu-01-card2');
  await see(panel(page, 'History'), 'Consumer created');
  await panel(page, 'Holders').getByRole('link').first().click();
  await see(panel(page, 'Allocations'), 'gpu-01');
  await see(panel(page, 'History'), 'Consumer created');
});

site.test('a project leads to its consumers', async ({ page, open }) => {
  const { length } = await collect(site.client.consumers({ project_id: 'web' }));
  await open();
  await follow(panel(page, 'Largest projects'), 'web');
  await follow(page, `See all ${length}`);
  await see(page, `1–${length} of ${length}`);
});

site.test('a typed request shows its funnel, nearest misses and headroom', async ({ page, open, refusals }) => {
  refusals.push(409);
  await open('fit');
  await page.getByLabel('Traits').fill('HW_CPU_X86_AVX512F');
  await submit(page, 'Other resources', 'vcpu=31');
  await page.waitForURL(/resources=/);
  await page.reload();
  await see(page, 'It does not fit.');
  await see(panel(page, 'Funnel'), /HW_CPU_X86_AVX512F/);
  await see(panel(page, 'Nearest misses'), /free of 31 needed/);

  await submit(page, 'Other resources', 'VCPU=1');
  await see(page, 'It fits.');
  const { count } = await site.client.getHeadroom('resources=VCPU:1&required=HW_CPU_X86_AVX512F');
  await see(figure(page, 'Headroom'), String(count));
});

site.test('resilience gives a verdict for each room, and says who is stranded', async ({ page, open }) => {
  await open('maintenance');
  const resilience = panel(page, 'Resilience');
  await see(resilience, 'room a');
  await resilience
    .getByRole('button', { name: /stranded/ })
    .first()
    .click();
  await resilience.getByRole('columnheader', { name: 'Why' }).waitFor();
});

site.test('the keyboard alone reaches a host, with the focus in sight', async ({ page, open }) => {
  await open();
  const cells = panel(page, 'Heat map').locator('a.cell');
  const name = await cells.nth(1).locator('bdi').textContent();
  for (let stops = 0; !(await cells.first().evaluate((cell) => cell === document.activeElement)); stops++) {
    assert.ok(stops < 20, 'Tab reaches the heat map');
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('ArrowRight');
  assert.equal(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), 'solid');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name, level: 1 }).waitFor();
});

site.test('no view scrolls sideways on a phone', async ({ page, open }) => {
  const [{ uuid }] = await collect(site.client.consumers({}));
  const plan = await site.client.createPlan({ goal: 'drain', select: '@name=node-01' });
  const audit = await site.client.createAudit({});
  const items = ['hosts/gpu-01', `consumers/${uuid}`, `maintenance/${plan.id}`, `audit/${audit.id}`];
  await page.setViewportSize({ width: 360, height: 740 });
  for (const address of [
    '',
    'hosts',
    'consumers',
    'fit?vcpu=1',
    'search?text=node',
    'maintenance',
    'projects/web',
    'rules',
    'audit',
    ...items,
  ]) {
    await page.goto('about:blank');
    await open(address);
    await settle(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, address);
  }
});
