import type { Audit, AuditSummary, Finding, Undone } from '../../api/schemas.ts';
import { countRemovals, judgedNobody } from '../../frontend/audits.ts';
import { groupBy } from '../../support/collections.ts';
import { plural } from '../../support/text.ts';
import { findingAdvice } from './advice.ts';
import { BERTH, printCsv, printJson, printList, printTable, say, shortTime, warn, type Format } from './print.ts';

const SHOWN_OF_A_KIND = 10;

interface Options extends Format {
  readonly verbose?: boolean;
  readonly force?: boolean;
  /** A guard has stopped the repair, and the error will say which. */
  readonly isStopped?: boolean;
}

export function printAudit(audit: Audit, options: Options): void {
  if (printedForPrograms(audit, options)) return;
  const { id, counts, findings, owners_as_of: asOf } = audit;
  const against =
    audit.owners_checked && asOf ? `, against ${plural(counts.owners, 'owner')} as of ${shortTime(asOf)}` : '';
  say(`Audit ${id}: ${plural(counts.in_scope, 'consumer')}${against}.`, ...originOf(audit), ...audit.notes);
  printByKind(findings, options);
  if (options.isStopped) return;
  say('', verdictOn(audit));
  if (findings.some(({ kind, action }) => action === 'none' && kind.startsWith('wrong_')))
    say(`To preview a mend, give the same owners to: ${BERTH} heal --mend --dry-run`);
}

/** For a watch: those of an audit's findings that the one before did not have. */
export function printNews(audit: Audit, news: readonly Finding[], options: Options): void {
  say('', `Audit ${audit.id} at ${shortTime(audit.created_at)}: ${plural(news.length, 'new finding')}.`);
  printByKind(news, options);
  say('', `In all, ${verdictOn(audit)}`);
}

function printByKind(findings: readonly Finding[], options: Options): void {
  // Findings that call for the same step are told together.
  for (const group of groupBy(findings, ({ kind, next_step }) => `${kind} ${next_step}`).values()) {
    const [first] = group;
    say('', `${first.kind} (${group.length}). ${first.next_step} ${findingAdvice(first) ?? ''}`.trim());
    printFindings(group, options);
  }
}

export function guardAdvice({ id, incomplete, findings }: Audit): string {
  if (incomplete.length > 0) return '';
  return `Check the owners. If they are right: ${BERTH} audit repair ${id} --max-deletions ${countRemovals(findings)}`;
}

export function printUndo(audit: Undone, options: Options): void {
  if (printedForPrograms(audit, options)) {
    if (options.csv) for (const line of breachLines(audit, options)) warn(line);
    return;
  }
  const failed = withOutcome(audit, 'not_restored');
  say(`Audit ${audit.id}: ${undoTally(audit)}.`);
  const listed = [...failed, ...withOutcome(audit, 'would_restore')];
  if (listed.length > 0) printFindings(listed, options);
  if (audit.breaches.length > 0) say('', ...breachLines(audit, options));
  if (!options.force && failed.some(({ code }) => code === 'no_room'))
    say('', `To restore past capacity: ${BERTH} audit undo ${audit.id} --force`);
}

function breachLines({ breaches, dry_run: isPreview }: Undone, { verbose }: Options): string[] {
  if (breaches.length === 0) return [];
  const shown = verbose ? breaches : breaches.slice(0, SHOWN_OF_A_KIND);
  return [
    `The undo ${isPreview ? 'would leave' : 'leaves'} ${plural(breaches.length, 'new breach', 'new breaches')} of the rules:`,
    ...shown.map(({ consumer, detail }) => `  ${consumer}  ${detail}`),
  ];
}

function originOf({ owners_sources: sources = [], actor, created_at: at }: AuditSummary): string[] {
  const described = sources.map(
    ({ name, owners, sha256 }) => `${name} (${owners}${sha256 ? `, SHA-256 ${sha256.slice(0, 12)}` : ''})`,
  );
  return sources.length > 0 ? [`Owners given by ${actor} at ${shortTime(at)}: ${described.join(', ')}.`] : [];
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
    audit.counts.judged,
    audit.source ?? (audit.owners_sources?.map(({ name }) => name).join(', ') || null),
  ]);
  const table = { columns: ['id', 'when', 'by', 'consumers', 'state', 'findings', 'judged', 'owners'], rows };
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

function printFindings(findings: readonly Finding[], { verbose }: Options): void {
  const shown = verbose ? findings : findings.slice(0, SHOWN_OF_A_KIND);
  const rows = shown.map(({ consumer, consumer_name, provider_name, action, outcome, reason, detail }) => [
    consumer_name ? `${consumer_name} (${consumer})` : consumer,
    provider_name,
    outcome ? `${action}: ${outcome.replace('_', ' ')}` : action,
    reason ?? detail,
  ]);
  printTable({ columns: ['consumer', 'provider', 'action', 'detail'], rows });
  if (shown.length < findings.length) say(`... and ${findings.length - shown.length} more. --verbose lists them all.`);
}

function verdictOn(audit: Audit): string {
  const { id, findings } = audit;
  if (findings.length === 0) {
    return judgedNobody(audit)
      ? 'No consumer was judged against owners, so there may be orphans. The other checks found nothing.'
      : 'No findings.';
  }
  const total = plural(findings.length, 'finding');
  if (audit.undone_at) return `${total}. The repair was undone: ${undoTally(audit)}.`;
  const repaired = withOutcome(audit, 'repaired');
  if (audit.repaired_at) {
    const undo = repaired.some(({ action }) => action !== 'recount')
      ? ` To put back what was removed: ${BERTH} audit undo ${id}`
      : '';
    return `${total}: ${repaired.length} repaired, ${withOutcome(audit, 'skipped').length} skipped.${undo}`;
  }
  if (audit.guards.length > 0 && audit.incomplete.length === 0) {
    const reasons = audit.guards.map(({ detail }) => detail).join(' ');
    return `${total}. A repair would be stopped. ${reasons} ${guardAdvice(audit)}`;
  }
  if (audit.dry_run) {
    const [ready, skipped] = [withOutcome(audit, 'would_repair'), withOutcome(audit, 'skipped')];
    return `${total}: ${ready.length} would be repaired, ${skipped.length} skipped. Nothing was changed.`;
  }
  const repairable =
    audit.incomplete.length > 0 ? 0 : findings.filter(({ action, outcome }) => action !== 'none' && !outcome).length;
  return repairable > 0
    ? `${total}. To repair ${repairable} of them: ${BERTH} audit repair ${id}`
    : `${total}. None can be repaired automatically.`;
}

function withOutcome({ findings }: Audit, wanted: Finding['outcome']): Finding[] {
  return findings.filter(({ outcome }) => outcome === wanted);
}

function undoTally(audit: Audit): string {
  const failed = withOutcome(audit, 'not_restored').length;
  return audit.dry_run
    ? `${withOutcome(audit, 'would_restore').length} would be restored, ${failed} would not. Nothing was changed`
    : `${withOutcome(audit, 'restored').length} restored, ${failed} not restored`;
}
