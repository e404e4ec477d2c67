// A Berth that the benchmark starts for itself, on a database that it creates and drops.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, open, readFile, rm, truncate } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { runSql } from '../support/postgres.js';
import { connect } from './client.js';
import { ensureFleet } from './fleet/through-api.js';
import { stopIfInterrupted } from './load.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const START_TIMEOUT_MS = 300_000;
const START_POLL_MS = 10;
const USAGE_POLL_MS = 200;
const STOP_TIMEOUT_MS = 15_000;
/** A long run would otherwise fill the disk with its request log. */
const EMPTY_LOG_EVERY_MS = 60_000;

/** A fresh Berth that holds the usual fleet. */
export function withOwnTarget(options, use) {
  return withDatabase(options.databaseUrl, (databaseUrl) =>
    withBerth(databaseUrl, options.serveFlags, async (berth) =>
      use({ ...berth, fleet: await ensureFleet(berth.api, options.hosts) }),
    ),
  );
}

export async function withDatabase(serverUrl, use) {
  if (!existsSync(MAIN)) throw new Error('Berth is not built. Run npm run build.');
  const name = `berth_bench_${randomBytes(6).toString('hex')}`;
  await runSql(serverUrl, `CREATE DATABASE ${name}`).catch((error) => {
    throw new Error(`Cannot create a database at --database-url: ${error.message || error.code}`);
  });
  try {
    return await use(Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href);
  } finally {
    await runSql(serverUrl, `DROP DATABASE ${name} WITH (FORCE)`);
  }
}

/** The log goes to a file: read through a pipe, it would take this process's time away from the clients. */
export async function withBerth(databaseUrl, flags = [], use, env = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'berth-bench-'));
  const logPath = join(folder, 'berth.log');
  const log = await open(logPath, 'a');
  const startMs = performance.now();
  const child = spawn(process.execPath, [MAIN, 'serve', '--port', '0', ...flags], {
    env: { ...withoutSettings(process.env), ...env, BERTH_DATABASE_URL: databaseUrl },
    stdio: ['ignore', log.fd, 'pipe'],
  });
  const stderr = text(child.stderr);
  const closed = once(child, 'close');
  let logEmptier;
  try {
    const url = await waitUntilListening(child, logPath, stderr);
    const startUpMs = performance.now() - startMs;
    logEmptier = setInterval(() => truncate(logPath).catch(() => {}), EMPTY_LOG_EVERY_MS);
    return await use({ label: 'Berth', api: connect(url), databaseUrl, startUpMs, memory: () => memoryOf(child.pid) });
  } finally {
    clearInterval(logEmptier);
    child.kill('SIGTERM');
    const killer = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    await closed;
    clearTimeout(killer);
    await log.close();
    await rm(folder, { recursive: true });
  }
}

/** The first start on a filled database derives its usage history, once, beside whatever else it is asked. */
export async function untilUsageIsDerived(databaseUrl) {
  while ((await runSql(databaseUrl, 'SELECT FROM usage_progress')).length === 0) {
    stopIfInterrupted();
    await sleep(USAGE_POLL_MS);
  }
}

/** The caller's BERTH_ variables would silently replace the defaults that are being measured. */
function withoutSettings(environment) {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !name.startsWith('BERTH_')));
}

async function waitUntilListening(child, logPath, stderr) {
  const deadlineMs = performance.now() + START_TIMEOUT_MS;
  while (performance.now() < deadlineMs) {
    stopIfInterrupted();
    const listening = /"Listening on ([^"]+)"/.exec(await readFile(logPath, 'utf8'));
    if (listening) return listening[1];
    const ending = child.exitCode ?? child.signalCode;
    if (ending !== null) throw new Error(`berth serve ended (${ending}): ${(await stderr).trim()}`);
    await sleep(START_POLL_MS);
  }
  throw new Error(`berth serve did not listen within ${START_TIMEOUT_MS / 1000} s.`);
}

/** Null where there is no /proc. */
async function memoryOf(pid) {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  const mebibytes = (field) => {
    const line = new RegExp(`^${field}:\\s+(\\d+) kB`, 'm').exec(status);
    return line && Number(line[1]) / 1024;
  };
  return { residentMebibytes: mebibytes('VmRSS'), peakMebibytes: mebibytes('VmHWM') };
}
