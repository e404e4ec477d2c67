import type { Coverage } from '../../../core/audit/findings.ts';
import type { AuditRequest, HealRequest } from '../../../core/audit/request.ts';
import { auditNotFound, getAudit, listAudits, runAudit } from '../../operations/audit/audit.ts';
import { heal } from '../../operations/audit/heal.ts';
import { repairAudit } from '../../operations/audit/repair.ts';
import { undoRepair } from '../../operations/audit/undo.ts';
import { route } from '../route.ts';
import { idIn } from './ids.ts';
import { limitOf, pageOf } from './paging.ts';

export const auditRoutes = [
  route('POST /berth/v1/audits', 'berth:audits:create', async ({ service, author, body }) => {
    const audit = await runAudit(service, author, body<AuditRequest>());
    return { status: 201, location: `/berth/v1/audits/${audit.id}`, body: audit };
  }),

  route('GET /berth/v1/audits', 'berth:audits:list', async (call) => {
    const query = call.query();
    const filter = {
      before: Number(query.last('marker')) || undefined,
      covers: query.last('covers') as Coverage | undefined,
    };
    const audits = await listAudits(call.service, filter, limitOf(query) + 1);
    const { items, next } = pageOf(audits, limitOf(query), ({ id }) => String(id));
    return { body: { audits: items, next } };
  }),

  route('GET /berth/v1/audits/{id}', 'berth:audits:show', async (call) => ({
    body: await getAudit(call.service, idIn(call, auditNotFound)),
  })),

  route('POST /berth/v1/audits/{id}/repair', 'berth:audits:repair', async (call) => {
    const { max_deletions: maxDeletions } = call.body<{ max_deletions?: number }>();
    const terms = { maxDeletions, dryRun: call.dryRun };
    return { body: await repairAudit(call.service, call.author, idIn(call, auditNotFound), terms) };
  }),

  route('POST /berth/v1/audits/{id}/undo', 'berth:audits:undo', async (call) => {
    const terms = { force: call.body<{ force?: boolean }>().force ?? false, dryRun: call.dryRun };
    return { body: await undoRepair(call.service, call.author, idIn(call, auditNotFound), terms) };
  }),

  route('POST /berth/v1/heal', 'berth:heal', async (call) => {
    const request = call.body<HealRequest>();
    return { body: await heal(call.service, call.author, { ...request, dry_run: call.dryRun || request.dry_run }) };
  }),
];
