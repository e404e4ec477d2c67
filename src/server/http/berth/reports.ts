import type { EventView } from '../../../client/views.ts';
import { usageBy, type Grouping } from '../../../core/fleet/capacity.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { listEvents } from '../../operations/browse.ts';
import { explainRequest } from '../../operations/scheduling/candidates.ts';
import { parseCandidateQuery } from '../placement/candidate-query.ts';
import { LATEST } from '../placement/microversions.ts';
import { route } from '../route.ts';
import { limitOf } from './paging.ts';

export const reportRoutes = [
  route('GET /berth/v1/usage', 'berth:usage', async ({ service, query }) => {
    const grouping = (query().last('group_by') ?? 'class') as Grouping;
    return { body: { group_by: grouping, usage: usageBy(await service.mirror.current(), grouping) } };
  }),

  route('GET /berth/v1/explain', 'berth:explain', async ({ service, query }) => ({
    body: await explainRequest(service, parseCandidateQuery(query(), LATEST)),
  })),

  route('GET /berth/v1/events', 'berth:events:list', async (call) => {
    const query = call.query();
    const [after, latest] = [query.last('after'), query.last('latest') === 'true'];
    if (latest && after !== undefined)
      throw new Refusal(400, 'Invalid query string parameters: give "after" or "latest", not both.');
    const about = { provider: query.last('provider'), consumer: canonicalUuid(query.last('consumer') ?? '') };
    const page = await listEvents(call.service, { ...about, after, latest, limit: limitOf(query) });
    const { providers } = await call.service.mirror.current();
    const events = page.events.map((event): EventView => ({
      ...event,
      providers: event.providers.map((uuid) => ({ uuid, name: providers.get(uuid)?.name ?? null })),
    }));
    return { body: { ...page, events } };
  }),
];
