// nova-audit.js OPENSTACK_FOLDER PORT: holds the audit to the verdicts expected of a real, seeded Nova.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { runBerth } from '../test/support/process.js';

const [folder, port] = process.argv.slice(2);
const cases = Object.entries(JSON.parse(readFileSync(`${folder}/expected.json`, 'utf8')).consumers);
const ACTIONS = { keep: [], report: ['none'], delete: ['delete'], trim: ['trim'] };

async function berth(expectedCode, ...args) {
  const { code, stdout, stderr } = await runBerth([...args, '--json']);
  assert.equal(code, expectedCode, `berth ${args.join(' ')}: ${stderr}`);
  return JSON.parse(stdout);
}
const audit = (code, ...flags) => berth(code, 'audit', '--nova', '--min-age', '0', ...flags);
const ledger = async () =>
  Object.fromEntries((await berth(0, 'consumers')).consumers.map(({ uuid, allocations }) => [uuid, allocations]));

const before = await ledger();
const { findings } = await audit(3);
for (const [uuid, { situation, verdict }] of cases) {
  assert.deepEqual(
    findings.filter(({ consumer }) => consumer === uuid).map(({ action }) => action),
    ACTIONS[verdict],
    situation,
  );
}
assert.deepEqual(await ledger(), before, 'an audit without --delete changes nothing');

execFileSync(`${folder}/run`, ['cell-down', port]);
const blind = await audit(1, '--delete').finally(() => execFileSync(`${folder}/run`, ['cell-up', port]));
assert.deepEqual([blind.incomplete.length, blind.findings], [1, []]);
assert.deepEqual(await ledger(), before, 'with a cell down nothing is removed');

const { id } = await audit(4, '--delete');
const repaired = structuredClone(before);
for (const [uuid, { verdict, provider }] of cases) {
  if (verdict === 'delete') delete repaired[uuid];
  if (verdict === 'trim') delete repaired[uuid][provider];
}
assert.deepEqual(await ledger(), repaired, '--delete removes exactly the delete and trim cases');
await berth(0, 'audit', 'undo', String(id));
assert.deepEqual(await ledger(), before, 'undo restores them');
console.log(`All ${cases.length} verdicts are met, and repair, undo and a down cell behave.`);
