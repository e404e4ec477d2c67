import type { Audit, Finding } from '../../../api/schemas.ts';
import { NO_ROOM } from '../../../core/audit/findings.ts';
import { getAudit, listAudits, runAudit } from '../../operations/audit/audit.ts';
import { heal } from '../../operations/audit/heal.ts';
import { repairAudit } from '../../operations/audit/repair.ts';
import { undoRepair } from '../../operations/audit/undo.ts';
import { operation } from './operation.ts';
import { pageOf } from './paging.ts';

export const auditRoutes = [
  operation('createAudit', async ({ service, author, body }) => auditView(await runAudit(service, author, body))),

  operation('listAudits', async ({ service, query: { marker, covers, limit } }) => {
    const audits = await listAudits(service, { before: Number(marker) || undefined, covers }, limit + 1);
    const { items, next } = pageOf(audits, limit, ({ id }) => String(id));
    return { audits: items, next };
  }),

  operation('getAudit', async ({ service, path }) => auditView(await getAudit(service, path.id))),

  operation('repairAudit', async ({ service, author, path, body, dryRun }) =>
    auditView(await repairAudit(service, author, path.id, { maxDeletions: body.max_deletions, dryRun })),
  ),

  operation('undoRepair', async ({ service, author, path, body, dryRun }) => {
    const undone = await undoRepair(service, author, path.id, { force: body.force ?? false, dryRun });
    return { ...auditView(undone), breaches: undone.breaches };
  }),

  operation('heal', ({ service, author, body, dryRun }) =>
    heal(service, author, { ...body, dry_run: dryRun || body.dry_run }),
  ),
];

function auditView(audit: Audit): Audit {
  const findings = audit.findings.map((finding): Finding =>
    finding.reason?.startsWith(NO_ROOM) ? { ...finding, code: 'no_room' } : finding,
  );
  return { ...audit, findings };
}
