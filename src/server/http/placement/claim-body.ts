import type { Claim } from '../../../core/ledger/claims.ts';
import { NO_OWNER } from '../../../core/ledger/consumer.ts';
import { HOLD_TYPE } from '../../../core/ledger/holds.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { byUuid } from './identities.ts';

/** The claims of one request are decided in one go, under locks that other claims wait for. */
const MAX_SIZE = 20_000;

interface Share {
  readonly resources: Record<string, number>;
}

/** The description has already refused any field that the request's microversion lacks. */
export interface ClaimBody {
  readonly allocations: Record<string, Share> | (Share & { resource_provider: { uuid: string } })[];
  readonly project_id?: string;
  readonly user_id?: string;
  readonly consumer_generation?: number | null;
  readonly consumer_type?: string;
}

export function claimFrom(uuid: string, body: ClaimBody): Claim {
  if (body.consumer_type === HOLD_TYPE)
    throw new Refusal(400, `The consumer type ${HOLD_TYPE} is kept for the holds of plans.`);
  const shares = Array.isArray(body.allocations)
    ? body.allocations.map((share) => [share.resource_provider.uuid, share] as const)
    : Object.entries(body.allocations);
  const allocations = byUuid<Share>(shares, 'allocations').flatMap(([provider, { resources }]) =>
    Object.entries(resources).map(([resourceClass, amount]) => ({ provider, resourceClass, amount })),
  );
  checkSize(1 + allocations.length);
  return {
    uuid,
    projectId: body.project_id ?? NO_OWNER,
    userId: body.user_id ?? NO_OWNER,
    type: body.consumer_type,
    expectedGeneration: body.consumer_generation,
    allocations,
  };
}

export function claimsFrom(bodies: Record<string, ClaimBody>): Claim[] {
  let size = 0;
  return byUuid(Object.entries(bodies), 'the consumers').map(([uuid, body]) => {
    const claim = claimFrom(uuid, body);
    checkSize((size += 1 + claim.allocations.length));
    return claim;
  });
}

function checkSize(size: number): void {
  if (size <= MAX_SIZE) return;
  throw new Refusal(413, `The request has more than ${MAX_SIZE} consumers and amounts together, which is the limit.`);
}
