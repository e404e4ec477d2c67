// Projects, charts, rules and sources, on the demo fleet.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { useDashboard } from './dashboard.js';
import { figure, follow, panel, press, see, submit } from './page.js';

const site = useDashboard({ withTokens: true, isSignedIn: true });

const ruleItem = (page, name) => page.getByRole('listitem', { name, exact: true });
const ruleNames = async () => (await site.client.getPolicy()).rules.map(({ name }) => name);

function place(project_id, labels, count = 1) {
  const wanted = (_, index) => ({
    uuid: randomUUID(),
    project_id,
    user_id: 'u',
    labels: { ...labels, name: `guest-${index}` },
    request: { resources: { VCPU: 1 } },
  });
  return site.client.place({ consumers: Array.from({ length: count }, wanted) });
}

async function csvOf(page, title) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, `CSV of ${title}`)]);
  return parse(readFileSync(await download.path()), { columns: true });
}

site.test('the overview charts use against capacity, with its notes and a CSV', async ({ page, open }) => {
  await open();
  const charts = panel(page, 'Use over time');
  await charts
    .getByRole('img', { name: /^vCPU: a mean of/ })
    .locator('canvas')
    .waitFor();
  await charts.getByRole('img').first().hover();
  await see(charts.getByRole('figure').first(), '304');
  const { notes } = await site.client.getUsage({ from: new Date(Date.now() - 20 * 86_400_000).toISOString() });
  await see(charts, notes.at(-1));
  const rows = await csvOf(page, 'vCPU');
  assert.ok(rows.length >= 28 && rows.every(({ capacity, peak }) => Number(capacity) > 0 && Number(peak) > 0));
});

site.test('"over capacity" leads to those hosts', async ({ page, open }) => {
  await open();
  await panel(page, 'Heat map')
    .getByRole('link', { name: /^Over capacity/ })
    .click();
  await see(page, '1–1 of 1');
  await page.getByRole('img', { name: 'Over capacity' }).first().waitFor();
});

site.test('a project shows its totals, limits and consumers, and its CSV holds no formula', async ({ page, open }) => {
  const id = '=1+<b>1</b>';
  await site.client.labelProject(id, { limits: { VCPU: 4 }, limits_per_host: { VCPU: 3 } });
  await place(id, {}, 2);
  await open('projects');
  await see(page.getByRole('row').filter({ hasText: id }), '2 / 4');
  await follow(page, id);
  await see(figure(page, 'vCPU'), '50% of its limit of 4');
  await see(figure(page, 'vCPU'), 'At most 3 on one host');
  await see(panel(page, 'Newest consumers'), 'guest-1');
  assert.equal((await csvOf(page, 'vCPU')).at(-1).project, `'${id}`);
  await follow(page, 'See all 2');
  await see(page, '1–2 of 2');
});

site.test('a reader sees their own project, and no other', async ({ page, open, refusals }) => {
  const { secret } = await site.client.createToken({ name: 'web', roles: ['reader'], project_id: 'web' });
  await open();
  await press(page, 'Sign out');
  await submit(page, 'Token', secret);
  await page.getByRole('heading', { level: 1, name: 'web' }).waitFor();
  await page.getByRole('img', { name: /^Memory: a mean of/ }).waitFor();
  await follow(page, 'Projects');
  // Until the view changes, the tables are the legends of the project's charts.
  await page.getByRole('heading', { level: 1, name: 'Projects' }).waitFor();
  await page.getByRole('table').waitFor();
  assert.deepEqual(await page.getByRole('table').getByRole('link').allTextContents(), ['web']);
  refusals.push(403);
  await open('projects/ci');
  await page.getByRole('alert').waitFor();
});

site.test('a rule is checked, saved, shown with who breaks it, edited and removed', async ({ page, open }) => {
  await place('p', { team: 'red' }, 2);
  const before = await ruleNames();
  await open('rules');
  await see(ruleItem(page, 'db-apart'), 'Consumers with “app=db” must not share a host.');
  await press(page, 'Add rule…');
  await page.getByLabel('Name', { exact: true }).fill('red');
  await page.getByLabel('Consumers that it binds').fill('team=red');
  await page.getByLabel('Kind').selectOption('locate');
  await page.getByRole('textbox', { name: 'Hosts', exact: true }).fill('room=nowhere');
  const save = page.getByRole('button', { name: 'Save' });
  assert.ok(await save.isDisabled());
  await press(page, 'Check');
  await see(page.getByRole('dialog'), 'guest-1');
  assert.deepEqual(await ruleNames(), before);
  await save.click();
  await see(ruleItem(page, 'red'), '2 breaches');
  await see(ruleItem(page, 'red'), 'guest-0');
  await see(ruleItem(page, 'red'), 'It binds 2 consumers.');

  await press(ruleItem(page, 'red'), 'Edit…');
  await press(page, 'Check');
  await see(page, /There would be/);
  await page.getByRole('textbox', { name: 'Hosts', exact: true }).fill('room=nowhere\n@name=*');
  await page.getByRole('button', { name: 'Save', disabled: true }).waitFor();
  await press(page, 'Check');
  await save.click();
  await see(ruleItem(page, 'red'), 'Kept');

  await press(ruleItem(page, 'red'), 'Remove…');
  await press(page, 'Remove');
  await ruleItem(page, 'red').waitFor({ state: 'detached' });
  assert.deepEqual(await ruleNames(), before);
});

site.test('an edit does not undo what somebody has saved meanwhile', async ({ page, open, refusals }) => {
  await open('rules');
  await press(ruleItem(page, 'db-apart'), 'Remove…');
  await site.client.setPolicy({ ...(await site.client.getPolicy()), strategy: 'pack' });
  refusals.push(409);
  await press(page, 'Remove');
  await see(page.getByRole('dialog').getByRole('alert'), /generation/);
  assert.ok((await ruleNames()).includes('db-apart'));
});

site.test('a source shows its last sync, and its rules stand apart from the policy’s', async ({ page, open }) => {
  await site.client.syncSource('lab', {
    as_of: (await site.client.listSources()).now,
    hosts: [{ name: 'lab-1', inventories: { VCPU: { total: 4 } } }],
    consumers: ['one', 'two'].map((name) => ({
      uuid: randomUUID(),
      name,
      project_id: 'p',
      host: 'lab-1',
      resources: { VCPU: 1 },
      labels: { pair: 'x' },
    })),
    rules: [{ name: 'db-apart', kind: 'apart', select: 'pair=x' }],
  });
  await open('sources');
  const row = page.getByRole('row').filter({ hasText: 'lab' });
  const { synced_at } = await site.client.getSource('lab');
  assert.equal(await row.locator('time').getAttribute('datetime'), synced_at);
  await follow(row, '1');
  const rules = ruleItem(page, 'db-apart');
  await see(rules.last(), /shares lab-1 with two/);
  await see(rules.first(), 'Kept');
  assert.equal(await rules.last().getByRole('button').count(), 0);
});
