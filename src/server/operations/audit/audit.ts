// The audit reads PostgreSQL in one snapshot, never the fleet in memory, which a manual SQL edit bypasses.
import { createHash } from 'node:crypto';
import type { Audit, AuditRequest, AuditSummary } from '../../../api/schemas.ts';
import { Auditor, type Pinned } from '../../../core/audit/auditor.ts';
import type { Report } from '../../../core/audit/findings.ts';
import { guardsOf } from '../../../core/audit/guards.ts';
import { differencesBetween } from '../../../core/audit/memory-check.ts';
import { indexOwners, type OwnerIndex } from '../../../core/audit/owner-index.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { holdUuidFor } from '../../../core/ledger/holds.ts';
import { notFound } from '../../../core/ledger/refusal.ts';
import { heldMoves } from '../../../core/plans/actions.ts';
import { chunksOf, entryOf, visiting } from '../../../support/collections.ts';
import { forEachPaced, paced } from '../../../support/pacing.ts';
import * as audits from '../../store/audits.ts';
import { scanConsumers } from '../../store/claims/consumer-scans.ts';
import { readQuotaRows } from '../../store/claims/quotas.ts';
import type { Queryable } from '../../store/connection/session.ts';
import { readChanges, readFleet, type Position } from '../../store/journal/fleet-reads.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { readOpenSteps } from '../../store/plans/steps.ts';
import { sumAllocations } from '../../store/providers/inventories.ts';
import type { Service } from '../service.ts';

const MEMORY_NOTE =
  'The picture in memory differed from the database, as after a manual SQL edit. Every replica now reloads it.';

export async function runAudit(service: Service, author: Author, request: AuditRequest): Promise<Audit> {
  const { fleet, position, report, findings } = await service.database.snapshot((snapshot) =>
    examine(snapshot, request),
  );
  const memoryIsWrong = await isMemoryApart(service, fleet, position);
  const notes = memoryIsWrong ? [...report.notes, MEMORY_NOTE] : report.notes;
  const id = await service.database.transaction(async (transaction) => {
    // A drifted counter proves a manual edit, which another replica may have missed even if this one did not.
    if (memoryIsWrong || report.findings_by_kind.counter_drift)
      record(transaction, [{ kind: 'fleet.reloaded', author }]);
    const { standing } = request;
    const inserted = await audits.insertAudit(transaction, author.actor, { ...report, notes, standing }, findings);
    if (standing) await audits.pruneStandingAudits(transaction);
    return inserted;
  });
  return getAudit(service, id);
}

export async function getAudit({ database }: Service, id: number): Promise<Audit> {
  const audit = await database.snapshot((snapshot) => audits.readAudit(snapshot, id));
  if (!audit) throw notFound('audit', id);
  return { ...audit, guards: (audit.repaired_at ?? audit.undone_at) ? [] : guardsOf(audit, audit.findings) };
}

export function listAudits({ database }: Service, filter: audits.AuditFilter, limit: number): Promise<AuditSummary[]> {
  return audits.listAudits(database, filter, limit);
}

/** Which owners were given. The digest tells two lists apart even if the caller names no source. */
export async function originOf(
  ownerIndex: OwnerIndex,
  { owners_sources = [] }: AuditRequest,
): Promise<Pick<Report, 'owners_sources' | 'owners_sha256'>> {
  const hash = createHash('sha256');
  await paced(visiting(chunksOf([...ownerIndex.keys()], 20_000), (uuids) => hash.update(`${uuids.join('\n')}\n`)));
  return { owners_sources, owners_sha256: ownerIndex.size > 0 ? hash.digest('hex') : null };
}

interface Examined {
  readonly fleet: Fleet;
  readonly position: Position;
  readonly report: Report;
  readonly findings: Pinned[];
}

async function examine(snapshot: Queryable, request: AuditRequest): Promise<Examined> {
  const { fleet, position, now } = await readFleet(snapshot);
  const moving = new Set(heldMoves(await readOpenSteps(snapshot)).flatMap(({ uuid }) => [uuid, holdUuidFor(uuid)]));
  const ownerIndex = await paced(indexOwners(fleet, request.owners ?? []));
  const auditor = new Auditor(fleet, request, ownerIndex, now.getTime(), moving, await readQuotaRows(snapshot));
  await forEachPaced(scanConsumers(snapshot), (consumer) => auditor.see(consumer));
  const sums = new Map<string, Map<string, number>>();
  for (const { provider, resourceClass, used } of await sumAllocations(snapshot)) {
    entryOf(sums, provider, () => new Map()).set(resourceClass, used);
  }
  const { report, findings } = await paced(auditor.finish(sums));
  return { fleet, position, report: { ...report, ...(await originOf(ownerIndex, request)) }, findings };
}

/** Memory is newer than the snapshot, so only differences that the journal does not account for count. */
async function isMemoryApart({ mirror, database }: Service, stored: Fleet, position: Position): Promise<boolean> {
  const { providers, projects, vocabulary } = await paced(differencesBetween(stored, await mirror.current()));
  if (providers.length === 0 && projects.length === 0 && !vocabulary) return false;
  const since = await readChanges(database, position);
  const changed = new Set([
    ...since.providers.map(({ uuid }) => uuid),
    ...since.removed,
    ...since.events.flatMap(({ before, after }) => [before?.project_id, after?.project_id]),
  ]);
  return [...providers, ...projects].some((key) => !changed.has(key)) || (vocabulary && !since.vocabulary);
}
