import type { Breach, Undone } from '../../../api/schemas.ts';
import { CHANGES_TO_UNDO } from '../../../core/audit/findings.ts';
import type { Result } from '../../../core/audit/repair.ts';
import { restore, usageBefore } from '../../../core/audit/undo.ts';
import type { ConsumerChange } from '../../../core/ledger/claims.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { BreachFinder } from '../../../core/scheduling/breaches.ts';
import { zip } from '../../../support/collections.ts';
import { forEachPaced, paced } from '../../../support/pacing.ts';
import { readFindings, stampAudit, type FindingRow, type Selection } from '../../store/audits.ts';
import { scanMembers } from '../../store/claims/consumer-scans.ts';
import { restoreCreationTimes } from '../../store/claims/consumers.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import type { Service } from '../service.ts';
import { getAudit } from './audit.ts';
import { batchesOf, inBatches, onDraft, onLedger, previewOf, type Decide } from './finding-batches.ts';

const RESTORABLE: Selection = { actions: CHANGES_TO_UNDO, outcomes: ['repaired', 'not_restored'] };
const EVER_REPAIRED: Selection = { ...RESTORABLE, outcomes: [...RESTORABLE.outcomes, 'restored'] };
const MAX_BREACHES_LISTED = 10_000;

export async function undoRepair(
  service: Service,
  author: Author,
  id: number,
  { force, dryRun }: { force: boolean; dryRun: boolean },
): Promise<Undone> {
  const { database } = service;
  const audit = await getAudit(service, id);
  const repaired = await database.snapshot((snapshot) => readFindings(snapshot, id, EVER_REPAIRED));
  // Last first, since a later mend may have taken the room that an earlier one gave up.
  const rows = repaired.filter(({ outcome }) => outcome !== 'restored').toReversed();
  if (rows.length === 0) {
    throw new Refusal(
      409,
      `Audit ${id} has nothing to undo: it removed nothing, or all of it is back.`,
      'berth.nothing_to_undo',
    );
  }
  const records = repaired.map(({ undo }) => undo);
  const ceiling = force ? () => Infinity : usageBefore(audit.findings, records);
  const decide: Decide = (ledger, { finding, undo }) => restore(ledger, finding, undo, ceiling);
  const results = dryRun
    ? await onDraft(database, rows, decide)
    : await inBatches(database, id, RESTORABLE, batchesOf(rows), async (transaction, batch) =>
        recorded(transaction, id, batch, await onLedger(transaction, author, batch, decide)),
      );
  const breaches = await breachesFrom(
    service,
    results.flatMap(({ changes }) => changes ?? []),
  );
  return { ...(dryRun ? previewOf(audit, results) : await getAudit(service, id)), breaches };
}

function recorded(transaction: Transaction, id: number, rows: readonly FindingRow[], results: Result[]): Result[] {
  const restored = zip(rows, results).flatMap(([row, { outcome }]) => (outcome === 'restored' ? row : []));
  restoreCreationTimes(
    transaction,
    restored.flatMap(({ finding, undo }) =>
      finding.action === 'delete' && finding.consumer && undo
        ? { uuid: finding.consumer, created_at: undo.created_at }
        : [],
    ),
  );
  if (restored.length > 0) stampAudit(transaction, id, 'undone_at');
  return results;
}

/** The breaches that there are with these changes, and not without them. It is the same whether or not they are saved. */
async function breachesFrom({ database, mirror }: Service, changes: readonly ConsumerChange[]): Promise<Breach[]> {
  const fleet = await mirror.current();
  const policy = fleet.latestPolicy;
  const [without, withThem] = [new BreachFinder(fleet, policy), new BreachFinder(fleet, policy)];
  const first = new Map(changes.toReversed().map(({ uuid, before }) => [uuid, before]));
  const last = new Map(changes.map(({ uuid, after }) => [uuid, after]));
  await database.snapshot((snapshot) =>
    forEachPaced(scanMembers(snapshot, fleet, policy.rules), (consumer) => {
      if (!last.has(consumer.uuid)) for (const finder of [without, withThem]) finder.see(consumer);
    }),
  );
  for (const consumer of first.values()) if (consumer) without.see(consumer);
  for (const consumer of last.values()) if (consumer) withThem.see(consumer);
  const keyOf = ({ rule, consumer, host }: Breach): string => `${consumer} ${host.uuid} ${rule}`;
  const old = new Set((await paced(without.finish())).map(keyOf));
  return (await paced(withThem.finish())).filter((breach) => !old.has(keyOf(breach))).slice(0, MAX_BREACHES_LISTED);
}
