import type { WantedConsumer } from '../../../api/schemas.ts';
import { NO_LABELS } from '../../../core/labels/labels.ts';
import { DEFAULT_TYPE } from '../../../core/ledger/consumer.ts';
import { HOLD_TYPE } from '../../../core/ledger/holds.ts';
import { badField, inField } from '../../../core/ledger/refusal.ts';
import { checkNotReserved } from '../../../core/ledger/stand-ins.ts';
import { paced } from '../../../support/pacing.ts';
import { normalUuid } from '../../../support/uuid.ts';
import type { AskedConsumer } from '../../operations/scheduling/order.ts';
import { previewPlacement } from '../../operations/scheduling/placement-preview.ts';
import { checkPolicy, setPolicy } from '../../operations/scheduling/policy.ts';
import { operation } from './operation.ts';
import { checkedRequest } from './request-json.ts';

export const schedulingRoutes = [
  operation('getPolicy', async ({ service }) => (await service.mirror.current()).latestPolicy.document),

  operation('setPolicy', ({ service, author, body: { generation, ...draft }, dryRun }) => {
    if (dryRun) return checkPolicy(service, draft);
    if (generation === undefined) throw badField(['generation'], 'a write needs the generation that GET gave.');
    return setPolicy(service, author, { generation, ...draft });
  }),

  operation('place', async ({ service, author, guard, caller, body, requestMetrics }) => {
    const { consumers, dry_run: dryRun, allow_new_hosts: allowNewHosts = false, replace = false, policy } = body;
    const order = { author, specs: await paced(consumerSpecsFrom(consumers)), allowNewHosts, replace };
    if (policy && !dryRun) throw badField(['policy'], 'a draft can only be tried in a dry run.');
    // A draft's script can read every consumer.
    if (policy) guard.rules.authorize(caller, 'berth:policy:update', undefined);
    return dryRun
      ? previewPlacement(service, order, policy)
      : requestMetrics.countPlacement(service.placements.place(order));
  }),
];

function* consumerSpecsFrom(consumers: readonly WantedConsumer[]): Generator<void, AskedConsumer[]> {
  const seen = new Set<string>();
  const specs: AskedConsumer[] = [];
  for (const [index, consumer] of consumers.entries()) {
    const { project_id: projectId, user_id: userId, consumer_type: type = DEFAULT_TYPE, labels = NO_LABELS } = consumer;
    const uuid = normalUuid(consumer.uuid);
    if (seen.has(uuid)) throw badField(['consumers', index, 'uuid'], `${uuid} is given twice.`);
    seen.add(uuid);
    if (type === HOLD_TYPE)
      throw badField(['consumers', index, 'consumer_type'], `${HOLD_TYPE} is kept for the holds of plans.`);
    inField(['consumers', index, 'labels'], () => checkNotReserved(labels));
    const request = inField(['consumers', index, 'request'], () => checkedRequest(consumer.request));
    const keeps = { labels: consumer.labels === undefined, type: consumer.consumer_type === undefined };
    specs.push({ uuid, projectId, userId, type, labels, request, ttlSeconds: consumer.ttl_seconds, keeps });
    yield;
  }
  return specs;
}
