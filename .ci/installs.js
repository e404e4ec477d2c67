// Installs Berth outside the checkout in both ways, and checks that each serves the dashboard and survives kill -9.
// Then it compiles and runs the manual's example of the client, against the tarball.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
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

async function checkClient(tarball) {
  const cwd = join(scratch, 'scheduler');
  const run = (command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8' });
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
  npm(['install', tarball], cwd);
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync('docs/client.md', 'utf8'));
  assert.ok(example.trimEnd().split('\n').length <= 30);

  const server = await startServer([], { main: join(cwd, 'node_modules/berth/dist/cli/main.js'), cwd });
  try {
    run('npx', 'berth', 'apply', 'node_modules/berth/examples/fleet.yaml', '--url', server.url);
    writeFileSync(join(cwd, 'example.ts'), example.replace('http://127.0.0.1:8778', server.url));
    run(resolve('node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2022', 'example.ts');
    assert.match(
      run(process.execPath, 'example.js'),
      /^4 CPUs are on n\d\.\n400 CPUs do not fit\. .+\nReleased \S+\n$/,
    );
  } finally {
    await server.stop();
  }
  console.log("The manual's example of the client compiles and runs.");
}

try {
  const tarball = npm(['pack', '--pack-destination', scratch], process.cwd()).trim().split('\n').at(-1);
  await check('a tarball', join(scratch, tarball));
  await checkClient(join(scratch, tarball));
  await check('git', '--install-links', `git+${pathToFileURL(process.cwd()).href}`);
} finally {
  rmSync(scratch, { recursive: true });
}
