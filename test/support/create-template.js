// Migrates one database, of which each test file gets a copy.
import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { bundle } from './bundle.js';
import { createDatabase, serverUrl } from './postgres.js';

export default async function createTemplate() {
  // The developer's own settings must not reach the servers under test.
  for (const name of Object.keys(process.env))
    if (/^(BERTH_(?!TEST_)|OS_|INCUS_|PROXMOX_|(HTTPS?|NO)_PROXY$|NODE_EXTRA_CA_CERTS$)/i.test(name))
      delete process.env[name];
  const scratch = (process.env.BERTH_TEST_SCRATCH = mkdtempSync(join(tmpdir(), 'berth-test-')));
  const name = (process.env.BERTH_TEST_TEMPLATE = `berth_template_${process.pid}`);
  const flags = serverUrl ? ['--database-url', await createDatabase(name)] : ['--data-dir', join(scratch, name)];
  await Promise.all([
    bundle(),
    promisify(execFile)(process.execPath, [
      '--no-wasm-tier-up',
      '--no-wasm-dynamic-tiering',
      'dist/cli/main.js',
      'db',
      'migrate',
      ...flags,
    ]),
  ]);
}
