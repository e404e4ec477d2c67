// Installs Berth outside the checkout in both ways, and checks that each serves the dashboard and survives kill -9.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startServer } from '../test/support/process.js';

const scratch = mkdtempSync(join(tmpdir(), 'berth-install-'));
const npm = (args, cwd = scratch) => execFileSync('npm', [...args, '--loglevel=error'], { cwd, encoding: 'utf8' });

async function check(name, ...installArgs) {
  const prefix = join(scratch, name);
  npm(['install', '--global', '--prefix', prefix, ...installArgs]);
  const command = join(prefix, 'bin/berth');
  const serve = () => startServer([], { main: realpathSync(command), cwd: prefix });
  const berth = ({ url }, ...args) =>
    execFileSync(command, [...args, '--url', url, '--json'], { cwd: prefix, encoding: 'utf8' });

  let server = await serve();
  try {
    for (const path of ['ui', 'ui/app.js', 'ui/app.css', 'ui/icon.svg'])
      assert.equal((await fetch(`${server.url}/${path}`)).status, 200, path);
    berth(server, 'demo');
    const claimed = berth(server, 'consumers');
    assert.ok(JSON.parse(claimed).consumers.length > 0);
    await server.stop('SIGKILL');
    server = await serve();
    assert.equal(berth(server, 'consumers'), claimed);
  } finally {
    await server.stop();
  }
  console.log(`Installed from ${name}, Berth serves its dashboard and keeps its claims through kill -9.`);
}

try {
  const tarball = npm(['pack', '--pack-destination', scratch], process.cwd()).trim().split('\n').at(-1);
  await check('a tarball', join(scratch, tarball));
  await check('git', '--install-links', `git+${pathToFileURL(process.cwd()).href}`);
} finally {
  rmSync(scratch, { recursive: true });
}
