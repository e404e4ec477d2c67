import { sumUsage, type UsageTotal } from '../../../core/ledger/project-usage.ts';
import { groupBy } from '../../../support/collections.ts';
import { route } from '../route.ts';
import { providerInPath } from './identities.ts';
import { SINCE } from './microversions.ts';

export const usageRoutes = [
  route('GET /usages', 'placement:usages', async (call) => {
    const query = call.query();
    const user = query.last('user_id');
    const { usage } = await call.service.mirror.current();
    const totals = usage.of(query.last('project_id')!).filter(({ userId }) => user === undefined || userId === user);
    const usages =
      call.version >= SINCE.consumerTypes
        ? byType(totals, query.last('consumer_type'))
        : Object.fromEntries(sumUsage(totals).resources);
    return { body: { usages } };
  }),

  route('GET /resource_providers/{uuid}/usages', 'placement:resource_providers:usages', async (call) => {
    const { inventories, generation } = await providerInPath(call);
    const usages = Object.fromEntries([...inventories].map(([name, { used }]) => [name, used]));
    return { body: { resource_provider_generation: generation, usages } };
  }),
];

function byType(totals: readonly UsageTotal[], wanted: string | undefined): object {
  const usages: Record<string, object> = {};
  for (const [type, own] of groupBy(totals, (total) => (wanted === 'all' ? wanted : (total.type ?? 'unknown')))) {
    if (wanted !== undefined && type !== wanted) continue;
    const { consumers, resources } = sumUsage(own);
    usages[type] = { ...Object.fromEntries(resources), consumer_count: consumers };
  }
  return usages;
}
