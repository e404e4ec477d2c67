// Whether the token sees every guest. Proxmox leaves the others out of its list without a word.
import { firstFew } from '../../support/text.ts';
import type { Flag, Guest, Proxmox } from './proxmox.ts';

/** By path and privilege. A privilege that is there is granted, and its flag says whether it propagates. */
export type Permissions = Readonly<Record<string, Readonly<Record<string, Flag>>>>;

/**
 * A role on one guest or its pool can replace the inherited one, and a path with NoAccess is not even among the token's
 * permissions. So each guest that is `expected` and not listed is asked about: a deleted one's path still inherits.
 */
export async function blindSpots(
  proxmox: Proxmox,
  permissions: Permissions,
  listed: readonly Guest[],
  expected: readonly string[],
): Promise<string[]> {
  if (!permissions['/vms']?.['VM.Audit'])
    return ['The token may not see every guest: it needs VM.Audit on /vms, with propagation.'];
  const seen = new Set(listed.map(({ vmid }) => `/vms/${vmid}`));
  const paths = new Set([...Object.keys(permissions), ...expected.map((sid) => sid.replace(/^(vm|ct):/, '/vms/'))]);
  const hidden: string[] = [];
  for (const path of [...paths].filter((each) => /^\/vms\/\d+$/.test(each) && !seen.has(each)).toSorted()) {
    const own = permissions[path] ?? (await proxmox.get<Permissions>(`/access/permissions?path=${path}`))[path];
    if (own?.['VM.Audit'] === undefined) hidden.push(path);
  }
  return hidden.length > 0 ? [`The token may not see every guest: it lacks VM.Audit on ${firstFew(hidden)}.`] : [];
}
