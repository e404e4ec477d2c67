// What stops a repair before it starts. A file that was cut short, or is another cloud's, reads as well as the right
// one. Only its effect gives it away.
import type { Audit } from '../../api/schemas.ts';
import { plural } from '../../support/text.ts';
import type { Finding, Report } from './findings.ts';

const CAP_FLOOR = 50;
const CAP_SHARE = 0.05;
const FEW_DELETIONS = 5;
const JUDGED_SHARE = 0.25;

type RepairGuard = Audit['guards'][number];
type Guard<Name> = { readonly guard: Name; readonly detail: string };

function countRemovals(findings: readonly Finding[]): number {
  return findings.filter(({ action }) => action === 'delete' || action === 'trim').length;
}

/** `maxDeletions` is the operator's word that the owners were checked, and replaces all but the first guard. */
export function guardsOf(report: Report, findings: readonly Finding[], maxDeletions?: number): RepairGuard[] {
  if (report.incomplete.length > 0)
    return [{ guard: 'incomplete', detail: `The view of owners was incomplete: ${report.incomplete.join(' ')}` }];
  const removals = countRemovals(findings);
  const trustsList = maxDeletions === undefined && removals > 0 && !report.owners_confirmed;
  return [
    ...capGuard(removals, report.counts.consumers, 'consumer', maxDeletions),
    ...(trustsList ? listGuards(report, findings) : []),
  ];
}

export function capGuard(
  removals: number,
  total: number,
  noun: string,
  maxDeletions: number | undefined,
): Guard<'cap'>[] {
  const cap = maxDeletions ?? Math.max(CAP_FLOOR, Math.floor(total * CAP_SHARE));
  if (removals <= cap) return [];
  return [
    {
      guard: 'cap',
      detail: `It would make ${plural(removals, 'deletion')} among ${plural(total, noun)}, and the cap is ${cap}.`,
    },
  ];
}

export function shareGuard(deletions: number, judged: number, noun: string): Guard<'share_deleted'>[] {
  if (deletions <= FEW_DELETIONS || deletions <= judged * JUDGED_SHARE) return [];
  const detail = `It would delete ${deletions} of the ${judged} ${noun}s judged, which is more than ${FEW_DELETIONS} and over a quarter. The list may be cut short.`;
  return [{ guard: 'share_deleted', detail }];
}

function listGuards(report: Report, findings: readonly Finding[]): RepairGuard[] {
  const deletions = findings.filter(({ action }) => action === 'delete').length;
  const guards: RepairGuard[] = shareGuard(deletions, report.counts.judged, 'consumer');
  // Audits that were kept before unknown owners were counted have the same owners as missing allocations.
  const { owners, unknown_owners: unknown = report.findings_by_kind.missing_allocation ?? 0 } = report.counts;
  if (unknown > owners / 2) {
    guards.push({
      guard: 'unknown_owners',
      detail: `Most of the owners listed are unknown to the ledger: ${unknown} of ${owners}. The list may be another cloud's.`,
    });
  }
  return guards;
}
