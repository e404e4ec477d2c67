import type { Audit } from '../../../api/schemas.ts';
import type { Finding } from '../../../core/audit/findings.ts';
import { guardsOf } from '../../../core/audit/guards.ts';
import { remove, type Result } from '../../../core/audit/repair.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { readFindings, stampAudit, type Selection } from '../../store/audits.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { saveCounters, sumAllocations } from '../../store/providers/inventories.ts';
import { lockProvider } from '../../store/providers/providers.ts';
import type { Service } from '../service.ts';
import { getAudit } from './audit.ts';
import { batchesOf, inBatches, onDraft, onLedger, previewOf, type Decide } from './finding-batches.ts';

const REMOVALS: Selection = { actions: ['delete', 'trim'], outcomes: ['pending'] };
const RECOUNTS: Selection = { actions: ['recount'], outcomes: ['pending'] };

const removal: Decide = (ledger, { finding, revision }) =>
  remove(ledger, finding, revision, ledger.read.consumers.get(finding.consumer!));

export async function repairAudit(
  service: Service,
  author: Author,
  id: number,
  { maxDeletions, dryRun }: { maxDeletions: number | undefined; dryRun: boolean },
): Promise<Audit> {
  const { database } = service;
  const audit = await getAudit(service, id);
  if (audit.repaired_at ?? audit.undone_at) {
    throw new Refusal(409, `Audit ${id} has been repaired already. Run a new audit.`, 'berth.already_repaired');
  }
  const guards = guardsOf(audit, audit.findings, maxDeletions);
  if (guards.length > 0) {
    if (dryRun) return previewOf({ ...audit, guards }, []);
    const reasons = guards.map(({ detail }) => detail).join(' ');
    throw new Refusal(409, `Nothing was repaired. ${reasons}`, 'berth.repair_stopped');
  }

  const [recounts, removals] = await database.snapshot((snapshot) =>
    Promise.all([readFindings(snapshot, id, RECOUNTS), readFindings(snapshot, id, REMOVALS)]),
  );
  if (dryRun) {
    const recounted = recounts.map(({ position }) => ({ position, outcome: 'repaired' as const }));
    return previewOf({ ...audit, guards }, [...recounted, ...(await onDraft(database, removals, removal))]);
  }
  // Recounts come first, because each removal records its counters for an undo.
  const singly = recounts.map((row) => [row]);
  await inBatches(database, id, RECOUNTS, singly, (transaction, rows) =>
    Promise.all(rows.map(({ finding }) => recount(transaction, author, finding))),
  );
  await inBatches(database, id, REMOVALS, batchesOf(removals), (transaction, rows) =>
    onLedger(transaction, author, rows, removal),
  );
  await database.transaction(async (transaction) => stampAudit(transaction, id, 'repaired_at'));
  return getAudit(service, id);
}

/** Sums again under the provider's lock, since claims may have landed after the audit's own sum. */
async function recount(transaction: Transaction, author: Author, finding: Finding): Promise<Result> {
  const { provider, resource_class: resourceClass } = finding;
  if (!provider || !resourceClass) throw new Error('A recount names no inventory.');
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
