// What the page knows about audits and their findings.
import {
  FINDING_KINDS,
  type Audit,
  type AuditSummary,
  type FindingKind,
  type KeptFinding,
} from '../../audit/findings.ts';
import type { Client } from '../../client/client.ts';
import type { BadgeState } from '../parts/badge.tsx';

export const KIND_MEANINGS: Readonly<Record<FindingKind, string>> = {
  orphan: 'No owner has the consumer’s UUID.',
  leftover: 'A share on a host that its owner has left.',
  missing_allocation: 'An owner holds nothing.',
  wrong_host: 'The allocation is not where its owner runs.',
  over_capacity: 'Allocations exceed an inventory’s capacity.',
  unit_violation: 'An amount breaks its inventory’s unit rules.',
  rule_breach: 'A consumer is where a rule of the policy forbids.',
  counter_drift: 'A usage counter differs from its allocations.',
};

export async function latestAudits(client: Client, limit: number): Promise<AuditSummary[]> {
  return (await client.send<{ audits: AuditSummary[] }>('GET', `/berth/v1/audits?limit=${limit}`)).audits;
}

export function stateOf({ undone_at, repaired_at, incomplete, findings_by_kind }: AuditSummary): BadgeState {
  if (undone_at) return 'undone';
  if (repaired_at) return 'repaired';
  if (incomplete.length > 0) return 'incomplete';
  return Object.keys(findings_by_kind).length > 0 ? 'reported' : 'clean';
}

/** An undo that worked brings the fault back. */
export function isOpen({ outcome }: KeptFinding): boolean {
  return outcome !== 'repaired' && outcome !== 'not_restored';
}

export function repairable({ findings, incomplete, undone_at }: Audit): KeptFinding[] {
  return incomplete.length > 0 || undone_at
    ? []
    : findings.filter(({ action, outcome }) => action !== 'none' && !outcome);
}

/** A recount removed nothing, so it has nothing to put back. */
export function undoable({ findings }: Audit): KeptFinding[] {
  return findings.filter(
    ({ action, outcome }) => action !== 'recount' && (outcome === 'repaired' || outcome === 'not_restored'),
  );
}

export function byKind(findings: readonly KeptFinding[]): (readonly [FindingKind, KeptFinding[]])[] {
  return FINDING_KINDS.map((kind) => [kind, findings.filter((finding) => finding.kind === kind)] as const).filter(
    ([, own]) => own.length > 0,
  );
}
