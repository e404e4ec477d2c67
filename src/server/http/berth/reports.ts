import { randomUUID } from 'node:crypto';
import { usageBy } from '../../../core/fleet/capacity.ts';
import { DEFAULT_TYPE } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { listEvents } from '../../operations/browse.ts';
import { consumerUuidFor } from '../../operations/claims/find-consumer.ts';
import { countHeadroom, judgeResilience } from '../../operations/plans/what-if.ts';
import { explainRequest } from '../../operations/scheduling/candidates.ts';
import { operation } from './operation.ts';

export const reportRoutes = [
  operation('getUsage', async ({ service, query: { group_by } }) => ({
    group_by,
    usage: usageBy(await service.mirror.current(), group_by),
  })),

  operation('explain', ({ service, candidateRequest }) => explainRequest(service, candidateRequest())),

  operation(
    'getHeadroom',
    ({ service, candidateRequest, query: { label = [], project_id: projectId = '', survive } }) => {
      const labels = Object.fromEntries(
        label.map((text) => [text.slice(0, text.indexOf('=')), text.slice(text.indexOf('=') + 1)]),
      );
      const subject = { uuid: randomUUID(), projectId, type: DEFAULT_TYPE, labels };
      return countHeadroom(service, { request: candidateRequest(), subject }, survive);
    },
  ),

  operation('getResilience', ({ service, query }) =>
    judgeResilience(service, query.by, query.assume_same_resources ?? false),
  ),

  operation('listEvents', async ({ service, query }) => {
    const { after, latest = false, provider, consumer, limit } = query;
    if (latest && after !== undefined)
      throw new Refusal(400, 'Invalid query string parameters: give "after" or "latest", not both.');
    const page = await listEvents(service, {
      provider,
      consumer: consumer && (await consumerUuidFor(service, consumer)),
      after,
      latest,
      limit,
    });
    const { providers } = await service.mirror.current();
    const events = page.events.map((event) => ({
      ...event,
      providers: event.providers.map((uuid) => ({ uuid, name: providers.get(uuid)?.name ?? null })),
    }));
    return { ...page, events };
  }),
];
