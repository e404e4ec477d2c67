// A mend is kept as an audit that is repaired from the start. So it is listed, shown and undone as any repair is.
import type { HealRequest } from '../../../api/schemas.ts';
import type { Pinned } from '../../../core/audit/auditor.ts';
import type { Report } from '../../../core/audit/findings.ts';
import { MendFinder, type Case } from '../../../core/audit/mend-finder.ts';
import { missingAllocation } from '../../../core/audit/owner-checks.ts';
import type { OwnerIndex } from '../../../core/audit/owner-index.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { holdingsOf } from '../../../core/ledger/consumer.ts';
import { heldMoves } from '../../../core/plans/actions.ts';
import { groupBy } from '../../../support/collections.ts';
import { forEachPaced } from '../../../support/pacing.ts';
import { insertAudit, stampAudit } from '../../store/audits.ts';
import { scanConsumers } from '../../store/claims/consumer-scans.ts';
import type { Database } from '../../store/connection/database.ts';
import type { Author } from '../../store/journal/journal.ts';
import { readOpenSteps } from '../../store/plans/steps.ts';
import { originOf } from './audit.ts';

type Heading = Omit<Report, 'findings_by_kind'>;

export async function findMends(
  database: Database,
  fleet: Fleet,
  ownerIndex: OwnerIndex,
  request: HealRequest,
): Promise<{ cases: Case[]; report: Heading }> {
  const finder = new MendFinder(fleet, ownerIndex);
  const steps = await database.snapshot(async (snapshot) => {
    await forEachPaced(scanConsumers(snapshot), (consumer) => finder.see(consumer));
    return readOpenSteps(snapshot);
  });
  const asOf = new Date(request.owners_as_of);
  const { consumersSeen: consumers } = finder;
  return {
    cases: finder.finish(asOf.getTime(), new Set(heldMoves(steps).map(({ uuid }) => uuid))),
    report: {
      mend: true,
      scope: { resource_provider: null, project_id: null, consumer_type: null },
      owners_checked: true,
      owners_as_of: asOf.toISOString(),
      ...(await originOf(ownerIndex, request)),
      min_age_seconds: 0,
      incomplete: [],
      counts: {
        consumers,
        in_scope: consumers,
        too_young: 0,
        other_type: 0,
        judged: consumers,
        owners: ownerIndex.size,
      },
      notes: ['This is the record of a mend. Orphans and other faults were not looked for.'],
    },
  };
}

/** A case's finding has the case's position. */
export function recordMend(
  database: Database,
  author: Author,
  report: Heading,
  cases: readonly Case[],
): Promise<number> {
  const findings = cases.map(({ owner, remedy, fault }): Pinned => {
    const allocations = typeof remedy === 'string' ? undefined : holdingsOf(remedy.allocations);
    const next_step = 'The mend gives it what its owner states.';
    const finding = {
      ...(fault?.finding ?? missingAllocation(owner)),
      action: 'mend' as const,
      next_step,
      allocations,
    };
    return { finding, revision: fault?.revision ?? null };
  });
  const byKind = [...groupBy(findings, ({ finding }) => finding.kind)].map(([kind, own]) => [kind, own.length]);
  return database.transaction(async (transaction) => {
    const whole = { ...report, findings_by_kind: Object.fromEntries(byKind) };
    const id = await insertAudit(transaction, author.actor, whole, findings);
    stampAudit(transaction, id, 'repaired_at');
    return id;
  });
}
