import type { Audit, AuditSummary, Coverage } from '../../api/schemas.ts';
import type { Pinned } from '../../core/audit/auditor.ts';
import type { Action, Finding, Outcome, Report } from '../../core/audit/findings.ts';
import type { Result, UndoRecord } from '../../core/audit/repair.ts';
import { notFound } from '../../core/ledger/refusal.ts';
import { readNames } from './claims/consumer-names.ts';
import { type Queryable, queryOne, type Transaction } from './connection/session.ts';

const INSERT_BATCH = 5000;
const STANDING_AUDITS_KEPT = 20;
/** Each new one displaces one. The second works off a backlog. */
const STANDING_AUDITS_PRUNED = 2;

interface AuditRow extends Pick<AuditSummary, 'id' | 'actor'> {
  /** The first release did not count who was judged. */
  readonly report: Omit<Report, 'counts'> & { readonly counts: Omit<Report['counts'], 'judged'> & { judged?: number } };
  readonly created_at: Date;
  readonly repaired_at: Date | null;
  readonly undone_at: Date | null;
}

export interface FindingRow extends Pinned {
  readonly position: number;
  readonly outcome: Outcome | null;
  readonly undo: UndoRecord | null;
}

const SELECT_AUDITS = 'SELECT id, actor, report, created_at, repaired_at, undone_at FROM audits';

function summaryFrom({ id, actor, report, ...times }: AuditRow): AuditSummary {
  const { counts } = report;
  const judged = counts.judged ?? (report.owners_checked ? counts.in_scope - counts.too_young - counts.other_type : 0);
  return {
    id,
    actor,
    created_at: times.created_at.toISOString(),
    repaired_at: times.repaired_at?.toISOString() ?? null,
    undone_at: times.undone_at?.toISOString() ?? null,
    ...report,
    counts: { ...counts, judged },
  };
}

export async function insertAudit(
  transaction: Transaction,
  actor: string,
  report: Report,
  findings: readonly Pinned[],
): Promise<number> {
  const audit = await queryOne<{ id: number }>(
    transaction,
    'INSERT INTO audits (actor, report) VALUES ($1, $2) RETURNING id',
    [actor, JSON.stringify(report)],
  );
  for (let start = 0; start < findings.length; start += INSERT_BATCH) {
    const batch = findings.slice(start, start + INSERT_BATCH);
    const names = await readNames(
      transaction,
      batch.flatMap(({ finding }) => finding.consumer ?? []),
    );
    const rows = batch.map(({ finding, revision }, offset) => ({
      finding: { ...finding, consumer_name: names.get(finding.consumer ?? '') },
      revision,
      position: start + offset,
      action: finding.action,
    }));
    await transaction.query(
      `INSERT INTO audit_findings (audit_id, position, finding, action, revision)
       SELECT $1, position, finding, action, revision FROM json_populate_recordset(NULL::audit_findings, $2)`,
      [audit.id, JSON.stringify(rows)],
    );
  }
  return audit.id;
}

const WHOLE_LEDGER = `report ->> 'mend' IS NULL AND report ->> 'source' IS NULL
  AND NOT EXISTS (SELECT FROM json_each_text(report -> 'scope') WHERE value IS NOT NULL)`;
const countOf = (name: keyof Report['counts']): string => `(report #>> '{counts,${name}}')::bigint`;
const COVERS: Readonly<Record<Coverage, string>> = {
  ledger: WHOLE_LEDGER,
  // One that could judge nobody does not count, unless there was nobody.
  owners: `${WHOLE_LEDGER} AND (report ->> 'owners_checked')::boolean AND (${countOf('in_scope')} = 0
    OR coalesce(${countOf('judged')}, ${countOf('in_scope')} - ${countOf('too_young')} - ${countOf('other_type')}) > 0)`,
};

/** The gauges need the last of each coverage, and an undo needs any whose repair has begun. */
export async function pruneStandingAudits(transaction: Transaction): Promise<void> {
  const isUntouched = `repaired_at IS NULL AND undone_at IS NULL
    AND NOT EXISTS (SELECT FROM audit_findings WHERE audit_id = audits.id AND outcome IS NOT NULL)`;
  const lastOfEach = Object.values(COVERS).map(
    (covers) => `(SELECT id FROM audits WHERE ${covers} ORDER BY id DESC LIMIT 1)`,
  );
  const locked = await transaction.query<{ id: number }>(
    `SELECT id FROM audits
     WHERE id = ANY (ARRAY(SELECT id FROM audits WHERE report ->> 'standing' = 'true' ORDER BY id DESC OFFSET $1))
       AND id <> ALL (ARRAY(${lastOfEach.join(' UNION ')})) AND ${isUntouched}
     ORDER BY id LIMIT $2 FOR UPDATE SKIP LOCKED`,
    [STANDING_AUDITS_KEPT, STANDING_AUDITS_PRUNED],
  );
  // A second statement sees the batch of a repair that committed just before the lock was taken.
  transaction.send(`DELETE FROM audits WHERE id = ANY ($1::bigint[]) AND ${isUntouched}`, [locked.map(({ id }) => id)]);
}

export interface AuditFilter {
  readonly before?: number | undefined;
  readonly covers?: Coverage | undefined;
}

/** Newest first. */
export async function listAudits(
  source: Queryable,
  { before, covers }: AuditFilter,
  limit: number,
): Promise<AuditSummary[]> {
  const rows = await source.query<AuditRow>(
    `${SELECT_AUDITS} WHERE id < $1 AND ${covers ? COVERS[covers] : 'true'} ORDER BY id DESC LIMIT $2`,
    [before ?? Number.MAX_SAFE_INTEGER, limit],
  );
  return rows.map(summaryFrom);
}

export async function readAudit(snapshot: Queryable, id: number): Promise<Omit<Audit, 'guards'> | undefined> {
  const [row] = await snapshot.query<AuditRow>(`${SELECT_AUDITS} WHERE id = $1`, [id]);
  const rows = await snapshot.query<{ finding: Finding; outcome: Outcome | null; reason: string | null }>(
    'SELECT finding, outcome, reason FROM audit_findings WHERE audit_id = $1 ORDER BY position',
    [id],
  );
  return (
    row && {
      ...summaryFrom(row),
      findings: rows.map(({ finding, outcome, reason }) => ({ ...finding, outcome, reason })),
    }
  );
}

/** Taken before the ledger's locks. Two repairs or undos of one audit take turns, a batch at a time. */
export async function lockAudit(transaction: Transaction, id: number): Promise<{ undone: boolean }> {
  const [audit] = await transaction.query<{ undone: boolean }>(
    'SELECT undone_at IS NOT NULL AS undone FROM audits WHERE id = $1 FOR UPDATE',
    [id],
  );
  // A standing audit may have been pruned since it was read.
  if (!audit) throw notFound('audit', id);
  return audit;
}

export interface Selection {
  readonly actions: readonly Action[];
  /** "pending" is a finding that has no outcome yet. */
  readonly outcomes: readonly (Outcome | 'pending')[];
}

/** In the order of `positions`, or else all of them, in their own. */
export function readFindings(
  source: Queryable,
  id: number,
  { actions, outcomes }: Selection,
  positions?: readonly number[],
): Promise<FindingRow[]> {
  const selected = `SELECT position, finding, revision, outcome, undo FROM audit_findings
    WHERE audit_id = $1 AND action = ANY ($2::text[]) AND coalesce(outcome, 'pending') = ANY ($3::text[])`;
  return positions
    ? source.query(`${selected} AND position = ANY ($4::int[]) ORDER BY array_position($4::int[], position)`, [
        id,
        actions,
        outcomes,
        positions,
      ])
    : source.query(`${selected} ORDER BY position`, [id, actions, outcomes]);
}

export function saveResults(
  transaction: Transaction,
  id: number,
  results: readonly (Result & { position: number })[],
): void {
  const rows = results.map(({ position, outcome, reason, undo }) => ({ position, outcome, reason, undo }));
  transaction.send(
    `UPDATE audit_findings AS kept SET outcome = result.outcome, reason = result.reason, undo = coalesce(result.undo, kept.undo)
     FROM json_populate_recordset(NULL::audit_findings, $2) AS result
     WHERE kept.audit_id = $1 AND kept.position = result.position`,
    [id, JSON.stringify(rows)],
  );
}

export function stampAudit(transaction: Transaction, id: number, column: 'repaired_at' | 'undone_at'): void {
  transaction.send(`UPDATE audits SET ${column} = now() WHERE id = $1`, [id]);
}
