import { descriptionOf } from '../../../support/openapi.ts';
import { route, type Api } from '../route.ts';
import { allocationRoutes } from './allocations.ts';
import { candidateRoutes } from './candidates.ts';
import { inventoryRoutes } from './inventories.ts';
import { membershipRoutes } from './memberships.ts';
import { negotiate, VERSION_RANGE } from './microversions.ts';
import { providerRoutes } from './providers.ts';
import { reshaperRoutes } from './reshaper.ts';
import { resourceClassRoutes } from './resource-classes.ts';
import { traitRoutes } from './traits.ts';
import { usageRoutes } from './usages.ts';

const VERSIONS = {
  versions: [{ id: 'v1.0', ...VERSION_RANGE, status: 'CURRENT', links: [{ rel: 'self', href: '' }] }],
};

export const placementApi: Api = {
  description: descriptionOf('placement.yaml'),
  negotiate,
  // Express tries paths in this order, so the busiest come first.
  routes: [
    ...allocationRoutes,
    ...candidateRoutes,
    ...usageRoutes,
    ...providerRoutes,
    ...inventoryRoutes,
    ...membershipRoutes,
    ...traitRoutes,
    ...resourceClassRoutes,
    ...reshaperRoutes,
    route('GET /', null, () => Promise.resolve({ body: VERSIONS })),
  ],
};
