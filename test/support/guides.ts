// Runs a guide as its reader would: every `sh` block in order, in one shell, in a folder that has the examples.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { must } from './ledger.ts';
import { MAIN, NODE_FLAGS } from './process.js';
import { scratchFolder } from './store.ts';

const EXPORTS = /^export .*/gm;
const FIRST_PLAN = /(?<=plan (?:start|wait) |--plan |# Plan )1\b/g;
/** A server that the guide has left in the background ends with it. */
const PRELUDE = `trap 'for job in $(jobs -p); do kill $job; done; wait' EXIT`;

/**
 * The guide must not fail, and must print what each of its whole-line comments says, in their order.
 * Its `export` lines are the reader's own settings and are never run: `env` must have each of those variables instead.
 */
export async function expectGuideToRun(name, berth, { env = {}, promises }) {
  const blocks = readFileSync(`docs/guides/${name}`, 'utf8').match(/(?<=^```sh\n).*?(?=^```)/gms);
  const settings = blocks.join('').match(EXPORTS) ?? [];
  expect(Object.keys(env)).toEqual(expect.arrayContaining(settings.flatMap((line) => line.match(/(?<= )\w+(?==)/g))));

  // Guides share a server, so a guide's first plan is not always plan 1.
  const { plans } = await must(berth.api.get('/berth/v1/plans'));
  const planId = String(Math.max(0, ...plans.map(({ id }) => id)) + 1);
  const script = blocks.join('').replace(EXPORTS, '').replace(FIRST_PLAN, planId);

  const cwd = scratchFolder();
  symlinkSync(resolve('examples'), join(cwd, 'examples'));
  const command = `#!/bin/sh\nexec "${process.execPath}" ${NODE_FLAGS.join(' ')} "${MAIN}" "$@"\n`;
  writeFileSync(join(cwd, 'berth'), command, { mode: 0o755 });
  const shell = spawn('bash', ['-eo', 'pipefail', '-c', `${PRELUDE}\n${script}`], {
    cwd,
    env: { ...process.env, PATH: `${cwd}:${process.env.PATH}`, BERTH_URL: berth.url, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr, [code]] = await Promise.all([text(shell.stdout), text(shell.stderr), once(shell, 'close')]);
  if (code !== 0) throw new Error(`${name} ended with ${code}:\n${stdout}\n${stderr}`);

  const promised = script.match(/(?<=^# ).*/gm) ?? [];
  expect(promised).toHaveLength(promises);
  let rest = stdout;
  for (const line of promised) {
    expect(rest).toContain(line);
    rest = rest.slice(rest.indexOf(line) + line.length);
  }
  return stdout;
}
