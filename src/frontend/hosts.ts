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

/** An active host is out of service too if it is disabled, or is a pool whose hosts all are out of service. */
export function isOutOfService({ state, resources }: Host): boolean {
  return state !== 'active' || Object.values(resources).some((figures) => figures.out_of_service > 0);
}

export function describeState(host: Host): string {
  return host.state === 'active' && isOutOfService(host) ? 'out of service' : host.state;
}
