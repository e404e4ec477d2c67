// Installs Berth outside the checkout in both ways, and checks that each serves the dashboard and survives kill -9.
// Each then syncs and drains a stand-in for Incus, and runs the manual's example of the client.
// The tarball is also installed as a dependency, to compile and run that example and the example scheduler.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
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
    await checkDrain(command, prefix, server.url);
    const project = join(prefix, 'project');
    mkdirSync(join(project, 'node_modules'), { recursive: true });
    writeFileSync(join(project, 'package.json'), '{"type": "module"}');
    symlinkSync(join(prefix, 'lib/node_modules/berth'), join(project, 'node_modules/berth'));
    assert.match(runExample(project, server.url), /^4 CPUs are on \S+\.\n400 CPUs do not fit\. .+\n(Released \S+\n)+$/);
  } finally {
    await server.stop();
  }
  console.log(`Installed from ${name}, Berth serves its dashboard and keeps its claims through kill -9.`);
  console.log("It syncs, drains, and runs the client's example.");
}

/** The tests' stand-in is a .ts file, which Node 20 cannot import as it is. */
async function startIncus() {
  const outfile = join(scratch, 'stand-in-incus.mjs');
  await build({
    entryPoints: ['test/support/stand-in-incus.ts'],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    define: { 'process.env': JSON.stringify({ BERTH_TEST_SCRATCH: scratch }) },
  });
  return (await import(pathToFileURL(outfile).href)).startIncus();
}

async function checkDrain(command, cwd, url) {
  const incus = await startIncus();
  const env = { ...process.env, ...incus.env, BERTH_URL: url };
  const berth = async (...args) => (await promisify(execFile)(command, args, { cwd, env })).stdout;
  try {
    incus.reset();
    const instance = incus.add('web');
    await berth('sync', 'incus');
    const id = String(JSON.parse(await berth('plan', 'drain', '--select', '@name=n1', '--json')).id);
    await berth('plan', 'start', id);
    await berth('run', '--platform', 'incus');
    assert.match(await berth('plan', 'wait', id), /is done: 1 moved, 0 remaining/);
    assert.deepEqual([instance.location, instance.status], ['n2', 'Running']);
  } finally {
    incus.close();
  }
}

/** Compiles the manual's example in a project that has Berth, and gives what it prints. */
function runExample(cwd, url) {
  const run = (command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8' });
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync('docs/reference/client.md', 'utf8'));
  assert.ok(example.trimEnd().split('\n').length <= 30);
  writeFileSync(join(cwd, 'example.ts'), example.replace('http://127.0.0.1:8778', url));
  run(resolve('node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2022', 'example.ts');
  return run(process.execPath, 'example.js');
}

async function checkClient(tarball) {
  const cwd = join(scratch, 'scheduler');
  const run = (command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8' });
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
  npm(['install', tarball], cwd);

  const server = await startServer([], { main: join(cwd, 'node_modules/berth/dist/cli/main.js'), cwd });
  try {
    run('npx', 'berth', 'apply', 'node_modules/berth/examples/fleet.yaml', '--url', server.url);
    assert.match(runExample(cwd, server.url), /^4 CPUs are on n\d\.\n400 CPUs do not fit\. .+\nReleased \S+\n$/);
    const types = ['--types', 'node', '--typeRoots', resolve('node_modules/@types')];
    cpSync(join(cwd, 'node_modules/berth/examples/scheduler.ts'), join(cwd, 'scheduler.ts'));
    run(
      resolve('node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      ...types,
      'scheduler.ts',
    );
    await checkScheduler(cwd, server.url);
  } finally {
    await server.stop();
  }
  console.log('The examples of the client compile and run.');
}

/** The first worker to run is killed. Every job must still be done once, within the quotas, and leave no claim. */
async function checkScheduler(cwd, url) {
  assert.ok(readFileSync('examples/scheduler.ts', 'utf8').split('\n').length < 80);
  const child = spawn(process.execPath, ['scheduler.js'], {
    cwd,
    env: { ...process.env, BERTH_URL: url },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [closed, lines] = [once(child, 'close'), []];
  for await (const line of createInterface({ input: child.stdout }))
    if (lines.push(line) === 1) process.kill(Number(/process (\d+)/.exec(line)[1]), 'SIGKILL');
  assert.equal((await closed)[0], 0);
  const count = (pattern) => lines.filter((line) => pattern.test(line)).length;
  assert.deepEqual([count(/is done$/), count(/lost its worker$/), count(/ runs on /)], [8, 1, 9]);

  const { events } = await (
    await fetch(`${url}/berth/v1/events?kind=consumer`, { headers: { 'x-auth-token': 'admin' } })
  ).json();
  const [running, most] = [
    { red: 0, blue: 0 },
    { red: 0, blue: 0 },
  ];
  for (const { before, after } of events) {
    const team = (after ?? before).project_id;
    if (team in running) most[team] = Math.max(most[team], (running[team] += after ? 1 : -1));
  }
  assert.deepEqual(
    [running, most, events.filter(({ cause }) => cause?.includes('expired')).length],
    [{ red: 0, blue: 0 }, { red: 2, blue: 1 }, 1],
  );
}

try {
  const tarball = npm(['pack', '--pack-destination', scratch], process.cwd()).trim().split('\n').at(-1);
  await check('a tarball', join(scratch, tarball));
  await checkClient(join(scratch, tarball));
  await check('git', '--install-links', `git+${pathToFileURL(process.cwd()).href}`);
} finally {
  rmSync(scratch, { recursive: true });
}
