// The ledger's named refusals. Clients match on the opening phrases and the codes, which are Placement's
// and must not change. Berth's figures follow the phrase.
import type { Named } from '../../api/schemas.ts';
import { excerpt, firstFew } from '../../support/text.ts';
import { capacityOf, describeUnits, freeIn, type Inventory, type InventorySpec } from './inventory.ts';
import { MAX_TREE_DEPTH } from './provider.ts';
import { Refusal } from './refusal.ts';
import type { NameKind } from './vocabulary.ts';

const CONCURRENT_UPDATE = 'placement.concurrent_update';
const DUPLICATE_NAME = 'placement.duplicate_name';

/** The first few of something that blocks a deletion, and how many there are. */
export interface Blockers {
  readonly first: readonly string[];
  readonly count: number;
}

const listed = ({ first, count }: Blockers): string => firstFew(first, count);
const noProvider = (uuid: string): string => `No resource provider with uuid ${excerpt(uuid)} found`;
const noClass = (name: string): string => `No such resource class ${excerpt(name)}.`;

// Providers

export const providerNotFound = (uuid: string): Refusal => new Refusal(404, noProvider(uuid));

export const providerNotFoundForDelete = (uuid: string): Refusal => new Refusal(404, `${noProvider(uuid)} for delete`);

export const providerNameTaken = (holder: Named): Refusal =>
  new Refusal(
    409,
    `Conflicting resource provider name: ${holder.name} already exists. It belongs to ${holder.uuid}.`,
    DUPLICATE_NAME,
  );

export const providerUuidTaken = (uuid: string): Refusal =>
  new Refusal(409, `Conflicting resource provider uuid: ${uuid} already exists.`, DUPLICATE_NAME);

const PARENT_FAULTS = {
  self: 'parent provider UUID cannot be same as UUID.',
  unknown: 'parent provider UUID does not exist.',
  loop: 'creating loop in the provider tree is not allowed.',
  moved: 're-parenting a provider is not currently allowed.',
  detached: 'un-parenting a provider is not currently allowed.',
  deep: `a provider tree may be at most ${MAX_TREE_DEPTH} levels deep.`,
};
export type ParentFault = keyof typeof PARENT_FAULTS;

export const cannotCreateProvider = ({ uuid, name }: Named, fault: ParentFault): Refusal =>
  new Refusal(400, `Unable to create resource provider "${name}", ${uuid}: ${PARENT_FAULTS[fault]}`);

export const cannotSaveProvider = (uuid: string, fault: ParentFault): Refusal =>
  new Refusal(400, `Unable to save resource provider ${uuid}: ${PARENT_FAULTS[fault]}`);

export const providerHasChildren = (uuid: string, children: Blockers): Refusal =>
  new Refusal(
    409,
    `Unable to delete parent resource provider ${uuid}: It has child resource providers. Children: ${listed(children)}.`,
    'placement.resource_provider.cannot_delete_parent',
  );

export const providerInUse = (uuid: string, holders: Blockers): Refusal =>
  new Refusal(
    409,
    `Unable to delete resource provider ${uuid}: Resource provider has allocations. Held by ${listed(holders)}.`,
    'placement.resource_provider.inuse',
  );

export const providerGenerationConflict = (uuid: string, actual: number, given: number): Refusal =>
  new Refusal(
    409,
    `resource provider generation conflict for provider ${uuid}: actual: ${actual}, given: ${given}. ` +
      "Resource provider's generation already changed. Please update the generation and try again.",
    CONCURRENT_UPDATE,
  );

export const reshapedProviderNotFound = (uuid: string): Refusal =>
  new Refusal(
    400,
    `Resource provider ${uuid} in inventories not found: ${noProvider(uuid)}`,
    'placement.resource_provider.not_found',
  );

// Inventories

export type InventoryAction = 'create' | 'update';

const inventoryFailure = (action: InventoryAction, uuid: string): string =>
  `Unable to ${action} inventory for resource provider ${uuid}:`;

export const inventoryNotFound = (uuid: string, name: string): Refusal =>
  new Refusal(404, `No inventory of class ${excerpt(name)} for ${uuid}`);

export const inventoryNotFoundForDelete = (name: string): Refusal =>
  new Refusal(404, `No inventory of class ${excerpt(name)} found for delete`);

export const inventoryNotFoundForUpdate = (uuid: string, name: string): Refusal =>
  new Refusal(
    400,
    `No inventory record with resource class for resource provider ${uuid}: No inventory of class ${name} found.`,
  );

export const inventoryExists = (uuid: string, name: string): Refusal =>
  new Refusal(409, `Update conflict: resource provider ${uuid} already has inventory of ${name}.`, CONCURRENT_UPDATE);

export const inventoryOfUnknownClass = (action: InventoryAction, uuid: string, name: string): Refusal =>
  new Refusal(
    400,
    action === 'create'
      ? `${inventoryFailure(action, uuid)} ${noClass(name)}`
      : `Unknown resource class in inventory for resource provider ${uuid}: ${noClass(name)}`,
  );

export const inventoryWithoutCapacity = (
  action: InventoryAction,
  uuid: string,
  name: string,
  spec: InventorySpec,
  zeroAllowed: boolean,
): Refusal =>
  new Refusal(
    400,
    `${inventoryFailure(action, uuid)} Invalid inventory for '${excerpt(name)}' on resource provider '${uuid}'. ` +
      `The reserved value is greater than ${zeroAllowed ? '' : 'or equal to '}total. ` +
      `Total ${spec.total}, reserved ${spec.reserved}, allocation_ratio ${spec.allocation_ratio}.`,
  );

const inUse = (uuid: string, names: readonly string[], holders: Blockers): string =>
  `Inventory for '${names.join(', ')}' on resource provider '${uuid}' in use. Held by ${listed(holders)}.`;

export const inventoryInUse = (uuid: string, names: readonly string[], holders: Blockers): Refusal =>
  new Refusal(409, `update conflict: ${inUse(uuid, names, holders)}`, 'placement.inventory.inuse');

/** Placement gives this one route another code than the rest, and Berth answers as it does. */
export const deletedInventoryInUse = (uuid: string, names: readonly string[], holders: Blockers): Refusal =>
  new Refusal(
    409,
    `Unable to delete inventory of class ${names.join(', ')}: ${inUse(uuid, names, holders)}`,
    CONCURRENT_UPDATE,
  );

// Claims

/** A claim that is well formed and does not fit. */
export class NoRoom extends Refusal {}

export const consumerGenerationConflict = (uuid: string, actual: number | null, given: number | null): Refusal =>
  new Refusal(
    409,
    `consumer generation conflict - expected ${actual} but got ${given ?? 'None'} for consumer ${uuid}`,
    CONCURRENT_UPDATE,
  );

export const consumerNotFound = (uuid: string): Refusal =>
  new Refusal(404, `No allocations for consumer '${excerpt(uuid)}'`);

export const claimOnUnknownProvider = (uuid: string): Refusal =>
  new Refusal(400, `Allocation for resource provider '${uuid}' that does not exist.`);

export const claimOfUnknownClass = (consumer: string, name: string): Refusal =>
  new Refusal(400, `Unable to allocate inventory for consumer ${consumer}: ${noClass(name)}`);

export const claimWithoutInventory = (provider: Named, name: string, requested: number): Refusal =>
  new NoRoom(
    409,
    `Unable to allocate inventory: Inventory for '${name}' on resource provider '${provider.uuid}' invalid. ` +
      `${provider.name} has no ${name} inventory: requested ${requested}, used 0, capacity 0.`,
  );

const unableToAllocate = (
  provider: Named,
  name: string,
  reason: string,
  inventory: Inventory,
  requested: number,
): string =>
  `Unable to allocate inventory: Unable to create allocation for '${name}' on resource provider '${provider.uuid}'. ` +
  `The requested amount would ${reason}. ${name} on ${provider.name}: ` +
  `requested ${requested}, used ${inventory.used}, capacity ${capacityOf(inventory)}`;

export const claimBreaksUnits = (provider: Named, name: string, inventory: Inventory, requested: number): Refusal =>
  new NoRoom(
    409,
    `${unableToAllocate(provider, name, 'violate inventory constraints', inventory, requested)}, ` +
      `${describeUnits(inventory)}.`,
  );

export const claimExceedsCapacity = (
  provider: Named,
  name: string,
  inventory: Inventory,
  requested: number,
  givenBack: number,
): Refusal =>
  new NoRoom(
    409,
    `${unableToAllocate(provider, name, 'exceed the capacity', inventory, requested)}, free ${freeIn(inventory)}` +
      (givenBack > 0 ? `; the request gives back ${givenBack}.` : '.'),
  );

// Traits and resource classes

const noTraits = (names: readonly string[]): string => `No such trait(s): ${firstFew(names)}.`;

export const unknownTraits = (names: readonly string[]): Refusal => new Refusal(400, noTraits(names));

export const unknownClassInQuery = (name: string): Refusal =>
  new Refusal(400, `Invalid resource class in resources parameter: ${noClass(name)}`);

export const nameNotFound = (kind: NameKind, name: string): Refusal =>
  new Refusal(404, kind === 'trait' ? noTraits([name]) : noClass(name));

export const cannotChangeStandard = (action: 'update' | 'delete', kind: NameKind, name: string): Refusal =>
  new Refusal(400, `Cannot ${action} standard ${kind.replace('_', ' ')} ${name}.`);

export const nameInUse = (kind: NameKind, name: string, providers: Blockers): Refusal =>
  new Refusal(
    409,
    (kind === 'trait'
      ? `The trait ${name} is in use by a resource provider.`
      : `Error in delete resource class: Cannot delete resource class ${name}. Class is in use in inventory.`) +
      ` Providers: ${listed(providers)}.`,
  );

export const classExists = (name: string): Refusal =>
  new Refusal(409, `Conflicting resource class already exists: ${name}`);

export const classNameTaken = (name: string): Refusal => new Refusal(409, `Resource class already exists: ${name}`);
