import { badField } from '../../../core/ledger/refusal.ts';
import { normalUuid } from '../../../support/uuid.ts';
import { cancelPlan } from '../../operations/plans/cancel.ts';
import { leaseStep, renewLease } from '../../operations/plans/leases.ts';
import { pausePlan, resumePlan, retryStep } from '../../operations/plans/pause.ts';
import { proposePlan } from '../../operations/plans/propose.ts';
import { getPlan, listPlans } from '../../operations/plans/read.ts';
import { reportResult } from '../../operations/plans/result.ts';
import { previewStart, startPlan } from '../../operations/plans/start.ts';
import { markDryRun, operation } from './operation.ts';
import { pageOf } from './paging.ts';
import { planView, stepView } from './plan-views.ts';

export const planRoutes = [
  operation('createPlan', async ({ service, author, body: { dry_run: inBody = false, ...request }, dryRun }) =>
    markDryRun(dryRun || inBody, await planView(await proposePlan(service, author, request, dryRun || inBody))),
  ),

  operation('listPlans', async ({ service, query: { marker, limit } }) => {
    const plans = await listPlans(service, Number(marker) || undefined, limit + 1);
    const { items, next } = pageOf(plans, limit, ({ id }) => String(id));
    return { plans: items, next };
  }),

  operation('getPlan', async ({ service, path }) => planView(await getPlan(service, path.id))),

  operation('startPlan', async ({ service, author, path, dryRun }) =>
    markDryRun(dryRun, await planView(await (dryRun ? previewStart : startPlan)(service, author, path.id))),
  ),

  operation('cancelPlan', async ({ service, author, path, dryRun }) =>
    markDryRun(dryRun, await planView(await cancelPlan(service, author, path.id, dryRun))),
  ),

  operation('pausePlan', async ({ service, author, path }) => planView(await pausePlan(service, author, path.id))),

  operation('resumePlan', async ({ service, author, path, query }) =>
    planView(await resumePlan(service, author, path.id, query.skip ?? false)),
  ),

  operation('retryStep', async ({ service, author, path }) => planView(await retryStep(service, author, path.id))),

  operation('leaseStep', async ({ service, author, body }) => {
    const { step, open } = await leaseStep(service, author, body);
    return { step: step ? stepView(step) : null, lease: step?.lease ?? null, open };
  }),

  operation('renewLease', async ({ service, path, body }) =>
    stepView(await renewLease(service, path.id, { ...body, lease: normalUuid(body.lease) })),
  ),

  operation('reportResult', async ({ service, guard, caller, author, path, body, dryRun }) => {
    if ((body.lease === undefined) !== (body.force === true)) {
      throw badField(['lease'], 'an executor gives its lease, and an admin gives "force": true instead.');
    }
    if (body.force) guard.rules.authorize(caller, 'berth:steps:force', undefined);
    const result = { ...body, lease: body.lease && normalUuid(body.lease) };
    return markDryRun(dryRun, stepView(await reportResult(service, author, path.id, result, dryRun)));
  }),
];
