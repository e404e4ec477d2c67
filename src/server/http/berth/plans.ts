import { badField } from '../../../core/ledger/refusal.ts';
import type { LeaseRequest, PlanRequest, Renewal, StepResult } from '../../../core/plans/plan.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { cancelPlan } from '../../operations/plans/cancel.ts';
import { leaseStep, renewLease, stepNotFound } from '../../operations/plans/leases.ts';
import { proposePlan } from '../../operations/plans/propose.ts';
import { getPlan, listPlans, planNotFound } from '../../operations/plans/read.ts';
import { reportResult } from '../../operations/plans/result.ts';
import { previewStart, startPlan } from '../../operations/plans/start.ts';
import { countHeadroom, judgeResilience } from '../../operations/plans/what-if.ts';
import { parseCandidateQuery } from '../placement/candidate-query.ts';
import { LATEST } from '../placement/microversions.ts';
import { answer, route } from '../route.ts';
import { idIn } from './ids.ts';
import { limitOf, pageOf } from './paging.ts';

export const planRoutes = [
  route('POST /berth/v1/plans', 'berth:plans:create', async ({ service, author, body }) => {
    const plan = await proposePlan(service, author, body<PlanRequest>());
    return { status: 201, location: `/berth/v1/plans/${plan.id}`, body: plan };
  }),

  route('GET /berth/v1/plans', 'berth:plans:list', async (call) => {
    const query = call.query();
    const plans = await listPlans(call.service, Number(query.last('marker')) || undefined, limitOf(query) + 1);
    const { items, next } = pageOf(plans, limitOf(query), ({ id }) => String(id));
    return { body: { plans: items, next } };
  }),

  route('GET /berth/v1/plans/{id}', 'berth:plans:show', async (call) => ({
    body: await getPlan(call.service, idIn(call, planNotFound)),
  })),

  route('POST /berth/v1/plans/{id}/start', 'berth:plans:start', async (call) =>
    answer(call, await (call.dryRun ? previewStart : startPlan)(call.service, call.author, idIn(call, planNotFound))),
  ),

  route('POST /berth/v1/plans/{id}/cancel', 'berth:plans:cancel', async (call) =>
    answer(call, await cancelPlan(call.service, call.author, idIn(call, planNotFound), call.dryRun)),
  ),

  route('POST /berth/v1/steps/lease', 'berth:steps:run', async ({ service, author, body }) => ({
    body: await leaseStep(service, author, body<LeaseRequest>()),
  })),

  route('POST /berth/v1/steps/{id}/renew', 'berth:steps:run', async (call) => {
    const renewal = call.body<Renewal>();
    return {
      body: await renewLease(call.service, idIn(call, stepNotFound), {
        ...renewal,
        lease: canonicalUuid(renewal.lease)!,
      }),
    };
  }),

  route('POST /berth/v1/steps/{id}/result', 'berth:steps:run', async (call) => {
    const result = call.body<StepResult>();
    if ((result.lease === undefined) !== (result.force === true)) {
      throw badField(['lease'], 'an executor gives its lease, and an admin gives "force": true instead.');
    }
    if (result.force) call.guard.rules.authorize(call.caller, 'berth:steps:force', undefined);
    const lease = result.lease && canonicalUuid(result.lease);
    const id = idIn(call, stepNotFound);
    return answer(call, await reportResult(call.service, call.author, id, { ...result, lease }, call.dryRun));
  }),

  route('GET /berth/v1/resilience', 'berth:resilience', async (call) => {
    const query = call.query();
    return {
      body: await judgeResilience(
        call.service,
        query.last('by') ?? 'host',
        query.last('assume_same_resources') === 'true',
      ),
    };
  }),

  route('GET /berth/v1/headroom', 'berth:headroom', async ({ service, query }) => ({
    body: await countHeadroom(service, parseCandidateQuery(query(), LATEST)),
  })),
];
