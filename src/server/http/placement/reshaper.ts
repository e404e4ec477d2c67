import { reshape } from '../../operations/claims/reshape.ts';
import { route } from '../route.ts';
import { claimsFrom, type ClaimBody } from './claim-body.ts';
import { byUuid } from './identities.ts';
import { specsFrom, type InventoriesBody } from './inventories.ts';

interface ReshapeBody {
  readonly inventories: Record<string, InventoriesBody>;
  readonly allocations: Record<string, ClaimBody>;
}

export const reshaperRoutes = [
  route('POST /reshaper', 'placement:reshaper:reshape', async ({ service, author, body }) => {
    const { inventories, allocations } = body<ReshapeBody>();
    const reshapings = byUuid(Object.entries(inventories), 'inventories').map(([uuid, given]) => ({
      uuid,
      generation: given.resource_provider_generation,
      inventories: specsFrom(given),
    }));
    await reshape(service.database, author, reshapings, claimsFrom(allocations));
    return { status: 204 };
  }),
];
