import { inventorySpec, type InventorySpec, type InventorySpecs } from '../../../core/ledger/inventory.ts';
import { inventoryNotFound } from '../../../core/ledger/refusals.ts';
import * as inventories from '../../operations/providers/inventories.ts';
import { route, type Call } from '../route.ts';
import { providerBody, providerInPath, providerUuid } from './identities.ts';
import { SINCE } from './microversions.ts';

type InventoryBody = Parameters<typeof inventorySpec>[0];

export interface InventoriesBody {
  readonly resource_provider_generation: number;
  readonly inventories: Record<string, InventoryBody>;
}

const ALL = '/resource_providers/{uuid}/inventories';
const ONE = `${ALL}/{resource_class}` as const;

export const inventoryRoutes = [
  route(`GET ${ALL}`, 'placement:resource_providers:inventories:list', async (call) => {
    const provider = await providerInPath(call);
    return { body: allView(provider.inventories, provider.generation), modifiedAtMs: provider.updatedAtMs };
  }),

  route(`POST ${ALL}`, 'placement:resource_providers:inventories:create', async (call) => {
    const body = await providerBody<InventoryBody & { resource_class: string }>(call);
    const [edit, spec] = [editFor(call), inventorySpec(body)];
    const generation = await inventories.addInventory(call.service.database, edit, body.resource_class, spec);
    const location = `/resource_providers/${edit.uuid}/inventories/${body.resource_class}`;
    return { status: 201, location, body: oneView(spec, generation) };
  }),

  route(`PUT ${ALL}`, 'placement:resource_providers:inventories:update', async (call) => {
    const body = await providerBody<InventoriesBody>(call);
    const [edit, specs] = [editFor(call, body.resource_provider_generation), specsFrom(body)];
    return { body: allView(specs, await inventories.replaceInventories(call.service.database, edit, specs)) };
  }),

  route(`DELETE ${ALL}`, 'placement:resource_providers:inventories:delete', async (call) => {
    await inventories.replaceInventories(call.service.database, editFor(call), new Map());
    return { status: 204 };
  }),

  route(`GET ${ONE}`, 'placement:resource_providers:inventories:show', async (call) => {
    const [provider, name] = [await providerInPath(call), call.param('resource_class')];
    const inventory = provider.inventories.get(name);
    if (!inventory) throw inventoryNotFound(provider.uuid, name);
    return { body: oneView(inventory, provider.generation), modifiedAtMs: provider.updatedAtMs };
  }),

  route(`PUT ${ONE}`, 'placement:resource_providers:inventories:update', async (call) => {
    const body = await providerBody<InventoryBody & { resource_provider_generation: number }>(call);
    const [edit, spec] = [editFor(call, body.resource_provider_generation), inventorySpec(body)];
    return {
      body: oneView(
        spec,
        await inventories.updateInventory(call.service.database, edit, call.param('resource_class'), spec),
      ),
    };
  }),

  route(`DELETE ${ONE}`, 'placement:resource_providers:inventories:delete', async (call) => {
    await inventories.deleteInventory(call.service.database, editFor(call), call.param('resource_class'));
    return { status: 204 };
  }),
];

export function specsFrom(body: InventoriesBody): InventorySpecs {
  return new Map(Object.entries(body.inventories).map(([name, given]) => [name, inventorySpec(given)]));
}

function editFor(call: Call, generation?: number): inventories.InventoryEdit {
  return {
    author: call.author,
    uuid: providerUuid(call),
    generation,
    zeroCapacityAllowed: call.version >= SINCE.zeroCapacity,
  };
}

function oneView(spec: InventorySpec, generation: number): object {
  return { ...inventorySpec(spec), resource_provider_generation: generation };
}

function allView(specs: InventorySpecs, generation: number): object {
  const entries = [...specs].map(([name, spec]) => [name, inventorySpec(spec)] as const);
  return { resource_provider_generation: generation, inventories: Object.fromEntries(entries) };
}
