// A server of its own and a real Chromium, for the enclosing file. A test fails if its page misbehaves in any way.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { chromium } from 'playwright-core';
import { BerthClient } from '../../dist/client/client.js';
import { createDatabase, dropDatabase, serverUrl } from '../support/postgres.js';
import { runBerth, startServer } from '../support/process.js';

const CHROMIUM = process.env.BERTH_TEST_CHROMIUM ?? '/usr/bin/chromium';
const PATIENCE_MS = 15_000;

/** The fields are set before the first test. `withTokens` makes `token` an admin's, and `isSignedIn` gives it to each page. */
export function useDashboard({ withDemo = true, withTokens = false, isSignedIn = false, prefix = '' } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'berth-browser-'));
  const database = `berth_browser_${process.pid}`;
  const site = {
    token: 'admin',
    ownersFile: join(folder, 'owners.csv'),
    test: (name, run) => test(name, () => visit(site, isSignedIn, run)),
  };
  let server;

  before(async () => {
    const store = serverUrl ? ['--database-url', await createDatabase(database)] : ['--data-dir', join(folder, 'data')];
    if (withTokens) site.token = await berth('token', 'create', 'first', '--role', 'admin', ...store);
    const flags = [...store, ...(withTokens ? ['--auth', 'tokens'] : []), ...(prefix ? ['--prefix', prefix] : [])];
    server = await startServer(flags);
    site.url = new URL(server.url).origin + prefix;
    site.client = new BerthClient({ url: site.url, token: () => site.token });
    if (withDemo) await berth('demo', '--url', site.url, '--token', site.token, '--owners-file', site.ownersFile);
    site.browser = await chromium.launch({ executablePath: CHROMIUM });
  });

  after(async () => {
    await site.browser?.close();
    await server?.stop();
    if (serverUrl) await dropDatabase(database);
    rmSync(folder, { recursive: true });
  });
  return site;
}

async function berth(...args) {
  const { code, stdout, stderr } = await runBerth(args);
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

/** Chromium logs every refused request as an error, so a test that provokes one names its status in `refusals`. */
async function visit({ browser, url, token }, isSignedIn, run) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  const refusals = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => {
    const status = Number(/^Failed to load resource: .* status of (\d+)/.exec(message.text())?.[1]);
    if (message.type() === 'error' && !refusals.includes(status))
      faults.push(`${message.text()} ${message.location().url}`);
  });
  page.on('request', (request) => request.url().startsWith(`${url}/`) || faults.push(`Requested ${request.url()}`));
  await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) => console.error(`Violated ${event.violatedDirective}`)),
  );
  // The blank page between two visits has no storage.
  if (isSignedIn)
    await page.addInitScript((given) => location.host && sessionStorage.setItem('berth-token', given), token);
  try {
    await run({ page, refusals, open: (address = '') => page.goto(`${url}/ui#/${address}`) });
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}
