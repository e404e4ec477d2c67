import type { Audit, AuditSummary, KeptFinding, Outcome } from '../audit/findings.ts';
import { groupBy } from '../model/collections.ts';
import { plural } from '../model/text.ts';
import { BERTH, printCsv, printJson, printList, printTable, say, shortTime, type Format } from './output.ts';

const SHOWN_OF_A_KIND = 10;

interface Options extends Format {
  readonly verbose?: boolean;
}

export function printAudit(audit: Audit, options: Options): void {
  if (printedForPrograms(audit, options)) return;
  const { id, counts, findings, owners_as_of: asOf } = audit;
  const against = audit.owners_checked ? `, against ${plural(counts.owners, 'owner')} as of ${shortTime(asOf!)}` : '';
  say(`Audit ${id}: ${plural(counts.in_scope, 'consumer')}${against}.`, ...audit.notes);
  // Findings that call for the same step are told together.
  for (const group of groupBy(findings, ({ kind, next_step }) => `${kind} ${next_step}`).values()) {
    const { kind, next_step: nextStep } = group[0]!;
    say('', `${kind} (${group.length}). ${nextStep}`);
    printFindings(group, options);
  }
  say('', verdictOn(audit));
}

export function printUndo(audit: Audit, options: Options): void {
  if (printedForPrograms(audit, options)) return;
  const failed = withOutcome(audit, 'not_restored');
  say(`Audit ${audit.id}: ${undoTally(audit)}.`);
  if (failed.length > 0) printFindings(failed, options);
}

export function printAuditList(audits: readonly AuditSummary[], format: Format): void {
  const rows = audits.map((audit) => [
    audit.id,
    shortTime(audit.created_at),
    audit.actor,
    audit.counts.in_scope,
    audit.undone_at
      ? 'undone'
      : audit.repaired_at
        ? 'repaired'
        : audit.incomplete.length > 0
          ? 'incomplete'
          : 'reported',
    Object.entries(audit.findings_by_kind)
      .map(([kind, count]) => `${count} ${kind}`)
      .join(', ') || 'none',
  ]);
  const table = { columns: ['id', 'when', 'by', 'consumers', 'state', 'findings'], rows };
  printList(format, { json: { audits }, table, empty: 'No audit has been run yet.' });
}

function printedForPrograms(audit: Audit, { json, csv }: Format): boolean {
  const columns = [
    'kind',
    'consumer',
    'provider',
    'provider_name',
    'action',
    'outcome',
    'reason',
    'detail',
    'next_step',
  ] as const;
  if (json) printJson(audit);
  else if (csv) printCsv({ columns, rows: audit.findings.map((finding) => columns.map((column) => finding[column])) });
  return Boolean(json ?? csv);
}

function printFindings(findings: readonly KeptFinding[], { verbose }: Options): void {
  const shown = verbose ? findings : findings.slice(0, SHOWN_OF_A_KIND);
  const rows = shown.map(({ consumer, provider_name, action, outcome, reason, detail }) => [
    consumer,
    provider_name,
    outcome ? `${action}: ${outcome.replace('_', ' ')}` : action,
    reason ?? detail,
  ]);
  printTable({ columns: ['consumer', 'provider', 'action', 'detail'], rows });
  if (shown.length < findings.length) say(`... and ${findings.length - shown.length} more. --verbose lists them all.`);
}

function verdictOn(audit: Audit): string {
  const { id, findings } = audit;
  if (findings.length === 0) return audit.incomplete.length > 0 ? 'The other checks found nothing.' : 'No findings.';
  const total = plural(findings.length, 'finding');
  if (audit.undone_at) return `${total}. The repair was undone: ${undoTally(audit)}.`;
  const repaired = withOutcome(audit, 'repaired');
  if (audit.repaired_at) {
    const undo = repaired.some(({ action }) => action !== 'recount')
      ? ` To put back what was removed: ${BERTH} audit undo ${id}`
      : '';
    return `${total}: ${repaired.length} repaired, ${withOutcome(audit, 'skipped').length} skipped.${undo}`;
  }
  const repairable =
    audit.incomplete.length > 0 ? 0 : findings.filter(({ action, outcome }) => action !== 'none' && !outcome).length;
  return repairable > 0
    ? `${total}. To repair ${repairable} of them: ${BERTH} audit repair ${id}`
    : `${total}. None can be repaired automatically.`;
}

function withOutcome({ findings }: Audit, wanted: Outcome): KeptFinding[] {
  return findings.filter(({ outcome }) => outcome === wanted);
}

function undoTally(audit: Audit): string {
  return `${withOutcome(audit, 'restored').length} restored, ${withOutcome(audit, 'not_restored').length} not restored`;
}
