// Copies of the built program that each lack something, to show that the checks can fail.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CHECKS } from './verdicts.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Makes a function or a method begin with a statement. It depends on the name alone, whatever the file and the body. */
const begin = (name, statement) => ({
  find: new RegExp(`(?:function|^ +) ${name}\\(.*\\) \\{$`, 'gm'),
  put: `$& ${statement};`,
});

/** `breaks` are the checks that must notice. */
export const DEFECTS = {
  'provider-lock': {
    find: /(function lockProviders\([^]*?)FOR UPDATE/g,
    put: '$1',
    breaks: [CHECKS.capacity, CHECKS.counters],
  },
  'rule-locks': { ...begin('lockRules', 'return'), breaks: [CHECKS.rules] },
  'steps-lock': { ...begin('lockSteps', 'return'), breaks: [CHECKS.leases, CHECKS.results] },
  'quota-lock': { find: /(ORDER BY project_id) FOR UPDATE/g, put: '$1', breaks: [CHECKS.quotas] },
  renewal: { ...begin('renewExpiries', 'return []'), breaks: [CHECKS.expiry] },
  'hold-release': { ...begin('releaseHolds', 'return'), breaks: [CHECKS.holds] },
  'goal-check': { ...begin('verdict', 'return { is_met: true, remaining: 0 }'), breaks: [CHECKS.goals] },
  'host-limit': { find: />= template\.max_hosts/g, put: '> template.max_hosts', breaks: [CHECKS.maxHosts] },
  'stop-after-failed-start': {
    ...begin('insertSteps', "if (arguments[3][0]?.action.kind === 'stop_host' && arguments[2] === 'pending') return"),
    breaks: [CHECKS.machines],
  },
  'owner-check': { ...begin('hasOwner', 'return false'), breaks: [CHECKS.repairs] },
  restore: { ...begin('restore', "return { outcome: 'restored' }"), breaks: [CHECKS.undos] },
  'placed-together': {
    ...begin(
      'readPlacedWith',
      "return source.query('SELECT uuid FROM consumers WHERE placement IS NOT NULL LIMIT 3', []).then((rows) => rows.map(({ uuid }) => uuid))",
    ),
    breaks: [CHECKS.consumers],
  },
};

/** Returns the path of the copy's main module. */
export function copyWithout(parts, atEnd) {
  const copy = mkdtempSync(join(tmpdir(), 'berth-defective-'));
  atEnd(() => rmSync(copy, { recursive: true }));
  for (const part of ['dist', 'db', 'openapi', 'package.json']) {
    cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  }
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));

  const modules = readdirSync(join(copy, 'dist'), { recursive: true })
    .filter((name) => name.endsWith('.js') && !name.startsWith('dashboard'))
    .map((name) => join(copy, 'dist', name));
  for (const part of parts) {
    const { find, put } = DEFECTS[part];
    const places = modules.flatMap(
      (path) =>
        readFileSync(path, 'utf8')
          .match(find)
          ?.map(() => path) ?? [],
    );
    if (places.length !== 1) throw new Error(`${part}: ${find} must match once in dist/. It matches in [${places}].`);
    writeFileSync(places[0], readFileSync(places[0], 'utf8').replace(find, put));
  }
  return join(copy, 'dist/cli/main.js');
}
