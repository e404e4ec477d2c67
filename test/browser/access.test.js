// Serving the page and signing in, on an empty Berth that has tokens and a prefix.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useDashboard } from './dashboard.js';
import { follow, panel, press, see, settle, submit } from './page.js';

const site = useDashboard({ withDemo: false, withTokens: true, prefix: '/placement' });

test('the page and its files are public, and strictly guarded', async () => {
  for (const path of ['ui', 'ui/', 'ui/app.js', 'ui/app.css', 'ui/icon.svg']) {
    const { status, headers } = await fetch(`${site.url}/${path}`);
    assert.equal(status, 200, path);
    assert.match(headers.get('content-security-policy'), /^default-src 'none';.*frame-ancestors 'none'/);
    assert.doesNotMatch(headers.get('content-security-policy'), /unsafe/);
    assert.equal(headers.get('x-content-type-options'), 'nosniff');
  }
  assert.equal((await fetch(`${site.url}/ui/..%2F..%2Fpackage.json`)).status, 404);
});

site.test('a wrong token is refused, and an admin is told how to fill an empty Berth', async ({ page, refusals }) => {
  refusals.push(401);
  await page.goto(`${site.url}/ui/`);
  await submit(page, 'Token', 'wrong');
  await see(page, 'Berth does not accept that token.');
  await submit(page, 'Token', site.token);
  await see(page, 'berth demo');
  await page.reload();
  await press(page, 'Sign out');
  await page.reload();
  await page.getByLabel('Token').waitFor();
});

site.test('a monitor sees hosts and usage only, until its token is revoked', async ({ page, open, refusals }) => {
  const { secret } = await site.client.createToken({ name: 'wall', roles: ['monitor'] });
  await site.client.request('POST', '/resource_providers', { name: 'only-host' });
  const urls = [];
  page.on('request', (request) => urls.push(request.url()));
  await open('hosts');
  await submit(page, 'Token', secret);
  await see(page, 'only-host');
  assert.deepEqual(await page.getByRole('navigation').getByRole('link').allTextContents(), [
    'Overview',
    'Hosts',
    'Projects',
    'Sources',
  ]);
  // The one box is a filter. No row can be ticked.
  assert.equal(await page.getByRole('checkbox').count(), 1);
  await page.getByRole('checkbox', { name: 'Only over capacity' }).waitFor();

  await follow(page, 'only-host');
  await panel(page, 'Tree').waitFor();
  assert.deepEqual(await page.getByRole('main').getByRole('button').allTextContents(), []);
  await follow(page, 'Overview');
  await panel(page, 'Heat map').waitFor();
  await settle(page);
  assert.deepEqual(await page.getByRole('heading', { level: 2 }).allTextContents(), [
    'Heat map',
    'Use over time',
    'Largest projects',
  ]);
  await open('audit');
  await see(page, 'Your token may not open this view');

  refusals.push(401);
  await site.client.revokeToken('wall');
  await follow(page, 'Hosts');
  await see(page, /expired or was revoked/);
  assert.ok([...urls, page.url()].every((url) => !url.includes(secret)));
});

site.test('a failed read says so, and can be tried again', async ({ page, open, refusals }) => {
  // The client repeats a read once by itself.
  refusals.push(502, 502);
  await page.route(/\/hosts\?/, (route) => route.fulfill({ status: 502, body: 'Bad gateway' }), { times: 2 });
  await open('hosts');
  await submit(page, 'Token', site.token);
  await see(page.getByRole('alert'), /answered 502/);
  await press(page, 'Try again');
  await see(page, 'only-host');
});
