import type { Host } from '../api/schemas.ts';

/** "Set by alice: new disks", or nothing if that is not known. */
export function describeStateOrigin({
  state_set_by: by,
  state_owner: owner,
  state_reason: reason,
  source,
}: Host): string[] {
  if (by === null) return [];
  return [`Set by ${owner === 'source' ? `the source ${source}` : by}${reason ? `: ${reason}` : '.'}`];
}
