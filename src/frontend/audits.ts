import type { AuditSummary, Finding } from '../api/schemas.ts';

/** Such an audit finds no orphan, however many there are. */
export function judgedNobody({ counts }: AuditSummary): boolean {
  return counts.judged === 0;
}

/** What `max_deletions` must allow for all of them to be repaired. */
export function countRemovals(findings: readonly Finding[]): number {
  return findings.filter(({ action }) => action === 'delete' || action === 'trim').length;
}
