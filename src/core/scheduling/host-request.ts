import type { CandidateRequest } from '../candidates/request.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Subject } from '../labels/selection.ts';
import type { Allocation, Amounts, RequestDocument } from '../ledger/consumer.ts';
import { holdUuidFor, HOLD_TYPE } from '../ledger/holds.ts';
import { holdLabelsFor } from '../ledger/stand-ins.ts';
import { amountsAsked } from '../ledger/stored-request.ts';
import { groupsOf, locateRulesOf, type Policy, type Strategy } from '../policy/policy.ts';
import type { Resident } from '../policy/rule-groups.ts';
import { requestFrom } from './request-document.ts';

/** A consumer that needs a host, and what it needs of one. */
export interface HostRequest {
  readonly subject: Subject;
  readonly document: RequestDocument;
  readonly request: CandidateRequest;
  /** By class, all groups together. */
  readonly amounts: Amounts;
  /** Set for a move: what it holds on sharing providers, and so need not take twice. */
  readonly shares?: readonly Allocation[];
  /** Narrows the hosts further than the rules do. */
  readonly only?: ((host: Tree) => boolean) | undefined;
  /** In place of the policy's. */
  readonly strategy?: Strategy | undefined;
  /** The UUID of a host that comes before all others, if it will do. */
  readonly preferred?: string | undefined;
}

export function hostRequestFor(subject: Subject, document: RequestDocument): HostRequest {
  return { subject, document, request: requestFrom(document), amounts: amountsAsked(document) };
}

/** What takes up the room once a host is chosen: the consumer itself, or the hold for its move. */
export function residentFor({ subject, shares }: HostRequest, allocations: readonly Allocation[]): Resident {
  if (!shares) return { ...subject, allocations };
  const beyondShares = allocations.flatMap((wanted) => {
    const kept = shares.find(
      (each) => each.provider === wanted.provider && each.resourceClass === wanted.resourceClass,
    );
    const amount = wanted.amount - (kept?.amount ?? 0);
    return amount > 0 ? [{ ...wanted, amount }] : [];
  });
  const { uuid, projectId } = subject;
  return {
    uuid: holdUuidFor(uuid),
    projectId,
    type: HOLD_TYPE,
    labels: holdLabelsFor(subject),
    allocations: beyondShares,
  };
}

/** Consumers of one kind can swap hosts. A mover in a group cannot, since it is somewhere already. */
export function kindOf(policy: Policy, { subject, document, shares, only }: HostRequest): string {
  const groups = groupsOf(policy, subject).map(({ key }) => key);
  if (only || (shares && groups.length + shares.length > 0)) return subject.uuid;
  return JSON.stringify([document, groups, locateRulesOf(policy, subject).map(({ name }) => name)]);
}
