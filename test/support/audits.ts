import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { must } from './ledger.ts';
import { scratchFolder } from './store.ts';

export function fileWith(content) {
  const path = join(scratchFolder(), 'owners');
  writeFileSync(path, content);
  return path;
}

/** An audit that trusts the owners as of now. */
export const auditOf = (api, owners, fields = {}) =>
  must(api.post('/berth/v1/audits', { owners, owners_as_of: new Date().toISOString(), min_age_seconds: 0, ...fields }));

/** Every consumer's allocations, by UUID. */
export async function ledgerOf(api) {
  const { consumers } = await must(api.get('/berth/v1/consumers?limit=10000'));
  return Object.fromEntries(consumers.map(({ uuid, allocations }) => [uuid, allocations]));
}

export const verdictsOf = ({ findings }) => findings.map(({ kind, consumer, action }) => [kind, consumer, action]);

/** Runs a command with --json. */
export async function jsonOf(berth, args, options) {
  const { code, stdout, stderr } = await berth.cli([...args, '--json'], options);
  return { ...(stdout && JSON.parse(stdout)), code, stderr };
}
