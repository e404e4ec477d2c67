// A throwaway PostgreSQL cluster on loopback, for tests that crash, copy or replace the server itself.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { runSql } from './postgres.js';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';

/** Empty means PATH. Debian keeps the server's programs off it. */
function programFolder() {
  if (process.env.BERTH_TEST_POSTGRES_BIN) return process.env.BERTH_TEST_POSTGRES_BIN;
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS).toSorted((a, b) => b - a) : [];
  const folders = versions.map((version) => join(DEBIAN_VERSIONS, version, 'bin'));
  return folders.find((folder) => existsSync(join(folder, 'initdb'))) ?? '';
}

/** PostgreSQL refuses to run as root. */
function serverAccount() {
  if (process.getuid() !== 0) return {};
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'postgres'])));
  return { uid, gid };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** `settings` are lines of postgresql.conf. With `standbyOf`, the cluster is a streaming standby of that one. */
export async function startCluster({ settings = [], standbyOf } = {}) {
  const account = serverAccount();
  const folder = mkdtempSync(join(tmpdir(), 'berth-cluster-'));
  if (account.uid) chownSync(folder, account.uid, account.gid);
  const data = join(folder, 'data');
  const run = (program, ...args) =>
    promisify(execFile)(join(programFolder(), program), args, { cwd: folder, ...account });
  const control = (...args) => run('pg_ctl', '--pgdata', data, '--log', join(folder, 'log'), '--wait', ...args);

  const port = await freePort();
  const url = `postgresql://postgres@127.0.0.1:${port}/postgres`;
  const cluster = {
    url,
    port,
    sql: (sql, values) => runSql(url, sql, values),
    /** Immediate mode writes nothing more, so the next start recovers from the write-ahead log. */
    crash: () => control('stop', '--mode', 'immediate'),
    crashAndRecover: () => control('restart', '--mode', 'immediate'),
    promote: () => control('promote'),
    /** As when a physical backup is started without recovery: unlike a promotion, it keeps its timeline. */
    async restartAsPrimary() {
      await control('stop', '--mode', 'fast');
      rmSync(join(data, 'standby.signal'));
      await control('start');
    },
    /** Turns TLS on, and replaces pg_hba.conf with one line. */
    async secure({ cert, key }, accessLine) {
      for (const [name, content] of Object.entries({
        'server.crt': cert,
        'server.key': key,
        'pg_hba.conf': accessLine,
      })) {
        writeFileSync(join(data, name), content, { mode: 0o600 });
        if (account.uid) chownSync(join(data, name), account.uid, account.gid);
      }
      appendFileSync(join(data, 'postgresql.conf'), 'ssl = on\n');
      await control('restart');
    },
    /** Returns the dump's path. */
    async dump() {
      const path = join(folder, 'dump');
      await run('pg_dump', '--format', 'custom', '--file', path, url);
      return path;
    },
    restore: (path) => run('pg_restore', '--exit-on-error', '--dbname', url, path),
    async remove() {
      if (existsSync(join(data, 'postmaster.pid'))) await cluster.crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };

  try {
    // --no-sync spares flushing the empty cluster. The server itself runs with fsync on.
    const common = ['--pgdata', data, '--no-sync'];
    await (standbyOf
      ? run('pg_basebackup', ...common, '--dbname', standbyOf.url, '--write-recovery-conf', '--checkpoint', 'fast')
      : run('initdb', ...common, '--username', 'postgres', '--auth', 'trust', '--encoding', 'UTF8', '--no-locale'));
    const own = [`port = ${port}`, "listen_addresses = '127.0.0.1'", "unix_socket_directories = ''", 'fsync = on'];
    appendFileSync(join(data, 'postgresql.conf'), `${[...own, ...settings].join('\n')}\n`);
    await control('start');
  } catch (error) {
    await cluster.remove();
    throw error;
  }
  return cluster;
}
