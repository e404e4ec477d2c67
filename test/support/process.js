// The built command, run as a user runs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const isJest = 'BERTH_TEST_SCRATCH' in process.env;
export const MAIN = fileURLToPath(new URL(isJest ? '../.bundle/main.js' : '../../dist/cli/main.js', import.meta.url));
/** In a process that lives for seconds, optimising compilers cost more than they save. */
export const NODE_FLAGS = isJest ? ['--no-wasm-tier-up', '--no-wasm-dynamic-tiering', '--no-opt', '--sparkplug'] : [];

export const launchBerth = (args, { env, cwd, main = MAIN } = {}) =>
  spawn(process.execPath, [...NODE_FLAGS, main, ...args], { cwd, env: { ...process.env, ...env } });

export async function runBerth(args, { input = '', ...options } = {}) {
  const child = launchBerth(args, options);
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

/** Resolves once the server listens. `onLog` gets each log entry; without it they are kept in `log`. */
export async function startServer(flags, { onLog, ...options } = {}) {
  const child = launchBerth(['serve', '--port', '0', ...flags], options);
  const log = [];
  const stderr = text(child.stderr);
  const closed = once(child, 'close');
  const url = await new Promise((resolve, reject) => {
    createInterface({ input: child.stdout }).on('line', (line) => {
      const entry = JSON.parse(line);
      if (onLog) onLog(entry);
      else log.push(entry);
      if (entry.message.startsWith('Listening on ')) resolve(entry.message.slice('Listening on '.length));
    });
    void closed.then(async () => reject(new Error(`berth serve ended: ${await stderr}`)));
  });
  const stop = async (signal = 'SIGTERM') => {
    child.kill(signal);
    return (await closed)[0];
  };
  return { url, log, stop, stderr, pid: child.pid };
}
