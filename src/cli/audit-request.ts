// What `berth audit` sends: its scope, and the owners as they are now.
import type { AuditRequest } from '../api/schemas.ts';
import type { BerthClient } from '../client/client.ts';
import type { Progress } from '../support/progress.ts';
import { readConsumers } from './commands/consumers.ts';
import { gatherEvidence, type OwnerOptions } from './files/gather-owners.ts';

export interface AuditFlags extends OwnerOptions {
  readonly resourceProvider?: string;
  readonly resource_provider?: string;
  readonly project?: string;
  readonly consumerType?: string;
  readonly minAge?: number;
}

export function scopeFrom(flags: AuditFlags): AuditRequest {
  return {
    resource_provider: flags.resourceProvider ?? flags.resource_provider,
    project_id: flags.project,
    consumer_type: flags.consumerType,
    min_age_seconds: flags.minAge,
  };
}

export async function auditRequestFrom(
  client: BerthClient,
  flags: AuditFlags,
  progress: Progress,
  startedMs?: number,
): Promise<AuditRequest> {
  const scope = scopeFrom(flags);
  const listSuspects = async (types: readonly string[]): Promise<string[]> => {
    const { resource_provider: provider, project_id, consumer_type } = scope;
    const consumers = await readConsumers(client, { provider, project_id, consumer_type }, progress);
    return consumers.filter((each) => types.includes(each.consumer_type ?? 'unknown')).map(({ uuid }) => uuid);
  };
  const evidence = await gatherEvidence(flags, progress, listSuspects, startedMs);
  // Only heal needs these, and they would add to the size of the request.
  const owners = evidence.owners?.map(({ unknown_needs: _needs, user_id: _user, ...owner }) => owner);
  return { ...evidence, owners, ...scope };
}
