// What the page knows about audits and their findings.
import type { Client } from '../../client/client.ts';
import {
  CHANGES_TO_UNDO,
  FINDING_KINDS,
  judgedNobody,
  type Audit,
  type AuditSummary,
  type Coverage,
  type FindingKind,
  type KeptFinding,
} from '../../core/audit/findings.ts';
import type { BadgeState } from '../parts/badge.tsx';

export const KIND_MEANINGS: Readonly<Record<FindingKind, string>> = {
  orphan: 'No owner has the consumer’s UUID.',
  leftover: 'A share on a host that its owner has left.',
  missing_allocation: 'An owner holds nothing.',
  wrong_host: 'The allocation is not where its owner runs.',
  wrong_resources: 'The amounts are not those that its owner states.',
  over_capacity: 'Allocations exceed an inventory’s capacity.',
  unit_violation: 'An amount breaks its inventory’s unit rules.',
  rule_breach: 'A consumer is where a rule of the policy forbids.',
  counter_drift: 'A usage counter differs from its allocations.',
};

export async function latestAudits(client: Client, limit: number, covers?: Coverage): Promise<AuditSummary[]> {
  const path = `/berth/v1/audits?limit=${limit}${covers ? `&covers=${covers}` : ''}`;
  return (await client.send<{ audits: AuditSummary[] }>('GET', path)).audits;
}

export function stateOf(audit: AuditSummary): BadgeState {
  if (audit.undone_at) return 'undone';
  if (audit.repaired_at) return 'repaired';
  if (audit.incomplete.length > 0) return 'incomplete';
  if (Object.keys(audit.findings_by_kind).length > 0) return 'reported';
  return judgedNobody(audit) ? 'not_judged' : 'clean';
}

/** An undo that worked brings the fault back. */
export function isOpen({ outcome }: KeptFinding): boolean {
  return outcome !== 'repaired' && outcome !== 'not_restored';
}

export function repairable({ findings, incomplete, repaired_at, undone_at }: Audit): KeptFinding[] {
  return incomplete.length > 0 || repaired_at || undone_at
    ? []
    : findings.filter(({ action, outcome }) => action !== 'none' && !outcome);
}

export function undoable({ findings }: Audit): KeptFinding[] {
  return findings.filter(
    ({ action, outcome }) => CHANGES_TO_UNDO.includes(action) && (outcome === 'repaired' || outcome === 'not_restored'),
  );
}

export function byKind(findings: readonly KeptFinding[]): (readonly [FindingKind, KeptFinding[]])[] {
  return FINDING_KINDS.map((kind) => [kind, findings.filter((finding) => finding.kind === kind)] as const).filter(
    ([, own]) => own.length > 0,
  );
}
