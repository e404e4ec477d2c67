// What the page knows about audits and their findings.
import {
  LEDGER_FINDING_KINDS,
  OWNER_FINDING_KINDS,
  type Audit,
  type AuditSummary,
  type Finding,
  type FindingKind,
} from '../../api/schemas.ts';
import { judgedNobody } from '../../frontend/audits.ts';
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
  over_quota: 'A project holds more than its limit.',
  counter_drift: 'A usage counter differs from its allocations.',
};

export function stateOf(audit: AuditSummary): BadgeState {
  if (audit.undone_at) return 'undone';
  if (audit.repaired_at) return 'repaired';
  if (audit.incomplete.length > 0) return 'incomplete';
  if (Object.keys(audit.findings_by_kind).length > 0) return 'reported';
  return judgedNobody(audit) ? 'not_judged' : 'clean';
}

/** An undo that worked brings the fault back. */
export function isOpen({ outcome }: Finding): boolean {
  return outcome !== 'repaired' && outcome !== 'not_restored';
}

export function repairable({ findings, incomplete, repaired_at, undone_at }: Audit): Finding[] {
  return incomplete.length > 0 || repaired_at || undone_at
    ? []
    : findings.filter(({ action, outcome }) => action !== 'none' && !outcome);
}

export function undoable({ findings }: Audit): Finding[] {
  return findings.filter(
    ({ action, outcome }) => action !== 'recount' && (outcome === 'repaired' || outcome === 'not_restored'),
  );
}

export function byKind(findings: readonly Finding[]): (readonly [FindingKind, Finding[]])[] {
  return [...OWNER_FINDING_KINDS, ...LEDGER_FINDING_KINDS]
    .map((kind) => [kind, findings.filter((finding) => finding.kind === kind)] as const)
    .filter(([, own]) => own.length > 0);
}
