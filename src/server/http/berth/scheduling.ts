import { NO_LABELS } from '../../../core/labels/labels.ts';
import { HOLD_TYPE } from '../../../core/ledger/holds.ts';
import { badField, inField } from '../../../core/ledger/refusal.ts';
import { checkNotReserved } from '../../../core/ledger/stand-ins.ts';
import type { PolicyDocument } from '../../../core/policy/policy.ts';
import type { PlacementRequest, WantedConsumer } from '../../../core/scheduling/answers.ts';
import type { ConsumerSpec } from '../../../core/scheduling/decide-placement.ts';
import { paced } from '../../../support/pacing.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { previewPlacement } from '../../operations/scheduling/placement-preview.ts';
import { checkPolicy, setPolicy } from '../../operations/scheduling/policy.ts';
import { route } from '../route.ts';
import { checkedRequest } from './request-json.ts';

/** No audit against Nova judges it. */
const DEFAULT_TYPE = 'BERTH';

export const schedulingRoutes = [
  route('GET /berth/v1/policy', 'berth:policy:show', async ({ service }) => ({
    body: (await service.mirror.current()).policy.document,
  })),

  route('PUT /berth/v1/policy', 'berth:policy:update', async ({ service, author, query, body, dryRun }) => {
    const { generation, ...draft } = body<Partial<PolicyDocument>>();
    query();
    if (dryRun) return { body: await checkPolicy(service, draft) };
    if (generation === undefined) throw badField(['generation'], 'a write needs the generation that GET gave.');
    return { body: await setPolicy(service, author, { generation, ...draft }) };
  }),

  route('POST /berth/v1/placements', 'berth:placements', async ({ service, author, guard, caller, query, body }) => {
    query();
    const { consumers, dry_run: dryRun, allow_new_hosts: allowNewHosts = false, policy } = body<PlacementRequest>();
    const order = { author, specs: await paced(consumerSpecsFrom(consumers)), allowNewHosts };
    if (policy && !dryRun) throw badField(['policy'], 'a draft can only be tried in a dry run.');
    // A draft's script can read every consumer.
    if (policy) guard.rules.authorize(caller, 'berth:policy:update', undefined);
    return { body: await (dryRun ? previewPlacement(service, order, policy) : service.placements.place(order)) };
  }),
];

function* consumerSpecsFrom(consumers: readonly WantedConsumer[]): Generator<void, ConsumerSpec[]> {
  const seen = new Set<string>();
  const specs: ConsumerSpec[] = [];
  for (const [index, consumer] of consumers.entries()) {
    const { project_id: projectId, user_id: userId, consumer_type: type = DEFAULT_TYPE, labels = NO_LABELS } = consumer;
    const uuid = canonicalUuid(consumer.uuid)!;
    if (seen.has(uuid)) throw badField(['consumers', index, 'uuid'], `${uuid} is given twice.`);
    seen.add(uuid);
    if (type === HOLD_TYPE)
      throw badField(['consumers', index, 'consumer_type'], `${HOLD_TYPE} is kept for the holds of plans.`);
    inField(['consumers', index, 'labels'], () => checkNotReserved(labels));
    const request = inField(['consumers', index, 'request'], () => checkedRequest(consumer.request));
    specs.push({ uuid, projectId, userId, type, labels, request });
    yield;
  }
  return specs;
}
