// Repairs and undos go in batches, each one transaction that also records its outcomes. So they hold up
// claims only briefly, and one that is interrupted can be run again to finish.
import type { Audit, Finding } from '../audit/findings.ts';
import { checkRepairable, remove, restore, type Result } from '../audit/repair.ts';
import { allocationsOf } from '../model/consumer.ts';
import { Refusal } from '../model/refusal.ts';
import { lockAudit, readFindings, saveResults, stampAudit, type FindingRow, type Selection } from '../store/audits.ts';
import { restoreCreationTimes } from '../store/consumers.ts';
import type { Database } from '../store/database.ts';
import { saveCounters, sumAllocations } from '../store/inventories.ts';
import { record, type Author } from '../store/journal.ts';
import { lockLedger, saveLedger, scopeOf, type LockedLedger } from '../store/ledger.ts';
import { lockProvider } from '../store/providers.ts';
import type { Transaction } from '../store/session.ts';
import { getAudit } from './audit.ts';
import type { Service } from './service.ts';

const BATCH_SIZE = 200;
const REMOVALS: Selection = { actions: ['delete', 'trim'], outcomes: ['pending'] };
const RECOUNTS: Selection = { actions: ['recount'], outcomes: ['pending'] };
const RESTORABLE: Selection = { actions: ['delete', 'trim'], outcomes: ['repaired', 'not_restored'] };

type Work = (transaction: Transaction, rows: readonly FindingRow[]) => Promise<Result[]>;

export async function repairAudit(
  service: Service,
  author: Author,
  id: number,
  maxDeletions: number | undefined,
): Promise<Audit> {
  const { database } = service;
  const audit = await getAudit(service, id);
  if (audit.repaired_at ?? audit.undone_at) {
    throw new Refusal(409, `Audit ${id} has been repaired already. Run a new audit.`, 'berth.already_repaired');
  }
  checkRepairable(audit, audit.findings.filter(({ action }) => REMOVALS.actions.includes(action)).length, maxDeletions);

  await inBatches(database, id, REMOVALS, (transaction, rows) =>
    onLedger(transaction, author, rows, (ledger, { finding, revision }) =>
      remove(ledger, finding, revision, ledger.read.consumers.get(finding.consumer!)),
    ),
  );
  await inBatches(
    database,
    id,
    RECOUNTS,
    async (transaction, [row]) => [await recount(transaction, author, row!.finding)],
    1,
  );
  await database.transaction(async (transaction) => stampAudit(transaction, id, 'repaired_at'));
  return getAudit(service, id);
}

export async function undoRepair(service: Service, author: Author, id: number): Promise<Audit> {
  const { database } = service;
  const { findings } = await getAudit(service, id);
  if (
    !findings.some(
      ({ action, outcome }) =>
        RESTORABLE.actions.includes(action) && RESTORABLE.outcomes.includes(outcome ?? 'pending'),
    )
  ) {
    throw new Refusal(
      409,
      `Audit ${id} has nothing to undo: it removed nothing, or all of it is back.`,
      'berth.nothing_to_undo',
    );
  }
  await inBatches(database, id, RESTORABLE, async (transaction, rows) => {
    const results = await onLedger(transaction, author, rows, (ledger, { finding, undo }) =>
      restore(ledger, finding, undo!),
    );
    const recreated = rows.filter(
      ({ finding }, index) => finding.action === 'delete' && results[index]!.outcome === 'restored',
    );
    restoreCreationTimes(
      transaction,
      recreated.map(({ finding, undo }) => ({ uuid: finding.consumer!, created_at: undo!.created_at })),
    );
    if (results.some(({ outcome }) => outcome === 'restored')) stampAudit(transaction, id, 'undone_at');
    return results;
  });
  return getAudit(service, id);
}

async function inBatches(
  database: Database,
  id: number,
  selection: Selection,
  work: Work,
  size: number = BATCH_SIZE,
): Promise<void> {
  for (let after: number | undefined = -1; after !== undefined;) {
    const start: number = after;
    after = await database.transaction(async (transaction) => {
      const { undone } = await lockAudit(transaction, id);
      if (undone && selection.outcomes.includes('pending')) {
        throw new Refusal(409, `The repair stopped, because audit ${id} is being undone.`, 'berth.repair_stopped');
      }
      const rows = wholeConsumers(await readFindings(transaction, id, selection, start, size + 1), size);
      if (rows.length === 0) return undefined;
      const results = await work(transaction, rows);
      saveResults(
        transaction,
        id,
        results.map((result, index) => ({ ...result, position: rows[index]!.position })),
      );
      return rows.at(-1)!.position;
    });
  }
}

/** One consumer's trims stay in one batch: after the first, the next would see a changed consumer. */
function wholeConsumers(rows: readonly FindingRow[], size: number): FindingRow[] {
  const batch = rows.slice(0, size);
  const whole = batch.filter(({ finding }) => finding.consumer !== rows[size]?.finding.consumer);
  return whole.length > 0 ? whole : batch;
}

async function onLedger(
  transaction: Transaction,
  author: Author,
  rows: readonly FindingRow[],
  decide: (ledger: LockedLedger, row: FindingRow) => Result,
): Promise<Result[]> {
  const scope = scopeOf(
    rows.map(({ finding, undo }) => ({ uuid: finding.consumer!, allocations: allocationsOf(undo?.allocations ?? {}) })),
  );
  const ledger = await lockLedger(transaction, [scope]);
  const results = rows.map((row) => decide(ledger, row));
  saveLedger(transaction, ledger, [{ author, changes: results.flatMap(({ changes }) => changes ?? []) }]);
  return results;
}

/** Sums again under the provider's lock, since claims may have landed after the audit's own sum. */
async function recount(transaction: Transaction, author: Author, finding: Finding): Promise<Result> {
  const [provider, resourceClass] = [finding.provider!, finding.resource_class!];
  const inventory = (await lockProvider(transaction, provider))?.inventories.get(resourceClass);
  if (!inventory) return { outcome: 'skipped', reason: 'The inventory was deleted after the audit read it.' };
  const used =
    (await sumAllocations(transaction, [provider])).find((sum) => sum.resourceClass === resourceClass)?.used ?? 0;
  saveCounters(transaction, [{ provider, resourceClass, used }]);
  record(transaction, [
    {
      kind: 'provider.recounted',
      author,
      providers: [provider],
      before: { [resourceClass]: inventory.used },
      after: { [resourceClass]: used },
    },
  ]);
  return { outcome: 'repaired' };
}
