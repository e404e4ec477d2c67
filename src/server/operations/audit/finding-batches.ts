// Repairs and undos go in batches, each one transaction that also records its outcomes. So they hold up
// claims only briefly, and one that is interrupted can be run again to finish.
import type { Audit } from '../../../api/schemas.ts';
import type { Result } from '../../../core/audit/repair.ts';
import { allocationsOf, NO_OWNER } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { visiting, zip } from '../../../support/collections.ts';
import { paced } from '../../../support/pacing.ts';
import { lockAudit, readFindings, saveResults, type FindingRow, type Selection } from '../../store/audits.ts';
import { lockLedger, saveLedger, scopeOf } from '../../store/claims/ledger.ts';
import type { Database } from '../../store/connection/database.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import { draftLedger, type ReadLedger } from './draft-ledger.ts';

const BATCH_SIZE = 200;

export type Decide = (ledger: ReadLedger, row: FindingRow) => Result;
export type PlacedResult = Result & { readonly position: number };

/** One consumer's trims stay in one batch: after the first, the next would see a changed consumer. */
export function batchesOf(rows: readonly FindingRow[]): FindingRow[][] {
  const batches: FindingRow[][] = [];
  for (const row of rows) {
    const last = batches.at(-1);
    if (last && (last.length < BATCH_SIZE || last.at(-1)?.finding.consumer === row.finding.consumer)) last.push(row);
    else batches.push([row]);
  }
  return batches;
}

/** Each batch is read again under the audit's lock, since another request may have settled some of it. */
export async function inBatches(
  database: Database,
  id: number,
  selection: Selection,
  batches: readonly (readonly FindingRow[])[],
  work: (transaction: Transaction, rows: readonly FindingRow[]) => Promise<Result[]>,
): Promise<PlacedResult[]> {
  const all: PlacedResult[] = [];
  for (const batch of batches) {
    const settled = await database.transaction(async (transaction) => {
      const { undone } = await lockAudit(transaction, id);
      if (undone && selection.outcomes.includes('pending')) {
        throw new Refusal(409, `The repair stopped, because audit ${id} is being undone.`, 'berth.repair_stopped');
      }
      const positions = batch.map(({ position }) => position);
      const rows = await readFindings(transaction, id, selection, positions);
      if (rows.length === 0) return [];
      const results = zip(rows, await work(transaction, rows)).map(([{ position }, result]) => ({
        ...result,
        position,
      }));
      saveResults(transaction, id, results);
      return results;
    });
    all.push(...settled);
  }
  return all;
}

export async function onLedger(
  transaction: Transaction,
  author: Author,
  rows: readonly FindingRow[],
  decide: Decide,
): Promise<Result[]> {
  const scope = scopeOf(
    rows.flatMap(({ finding: { consumer }, undo }) =>
      consumer
        ? {
            uuid: consumer,
            projectId: undo?.project_id ?? NO_OWNER,
            allocations: allocationsOf(undo?.allocations ?? {}),
          }
        : [],
    ),
  );
  const ledger = await lockLedger(transaction, [scope]);
  const results = rows.map((row) => decide(ledger, row));
  saveLedger(transaction, ledger, [{ author, changes: results.flatMap(({ changes }) => changes ?? []) }]);
  return results;
}

/** The same decisions as `onLedger` makes, with nothing locked or saved. */
export async function onDraft(
  database: Database,
  rows: readonly FindingRow[],
  decide: Decide,
): Promise<PlacedResult[]> {
  const ledger = await draftLedger(
    database,
    rows.flatMap(({ finding }) => finding.consumer ?? []),
  );
  const results: PlacedResult[] = [];
  await paced(visiting(rows, (row) => results.push({ ...decide(ledger, row), position: row.position })));
  return results;
}

export function previewOf(audit: Audit, results: readonly PlacedResult[]): Audit {
  const findings = [...audit.findings];
  for (const { position, outcome, reason = null } of results) {
    const foreseen = outcome === 'repaired' ? 'would_repair' : outcome === 'restored' ? 'would_restore' : outcome;
    const finding = findings[position];
    if (finding) findings[position] = { ...finding, outcome: foreseen, reason };
  }
  return { ...audit, dry_run: true, findings };
}
