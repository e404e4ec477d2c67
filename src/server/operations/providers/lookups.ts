// Reads of providers and of who holds them.
import { namesIn, passes, type Filter } from '../../../core/fleet/filters.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import type { TreeProvider } from '../../../core/fleet/tree.ts';
import { fits } from '../../../core/ledger/inventory.ts';
import * as refuse from '../../../core/ledger/refusals.ts';
import {
  readConsumer,
  readHolders,
  type ConsumerWithGenerations,
  type ProviderHolders,
} from '../../store/claims/consumers.ts';
import type { Service } from '../service.ts';

export interface ProviderQuery {
  readonly name: string | undefined;
  readonly uuid: string | undefined;
  readonly inTree: string | undefined;
  readonly resources: ReadonlyMap<string, number>;
  readonly traits: Filter;
  readonly aggregates: Filter;
}

export async function getProvider({ mirror }: Service, uuid: string): Promise<TreeProvider> {
  const provider = (await mirror.current()).providers.get(uuid);
  if (!provider) throw refuse.providerNotFound(uuid);
  return provider;
}

export async function listProviders({ mirror }: Service, query: ProviderQuery): Promise<TreeProvider[]> {
  const fleet = await mirror.current();
  fleet.assertKnown([...query.resources.keys()], namesIn(query.traits));
  const demands = [...query.resources];
  return narrowest(fleet, query).filter(
    (provider): provider is TreeProvider =>
      provider !== undefined &&
      (query.name === undefined || provider.name === query.name) &&
      (query.inTree === undefined || provider.tree === fleet.providers.get(query.inTree)?.tree) &&
      passes(provider.traits, query.traits) &&
      passes(provider.aggregates, query.aggregates) &&
      demands.every(([name, amount]) => fits(provider.inventories.get(name), amount)),
  );
}

/** Every compute node polls for its own tree and its aggregates' sharers, so neither scans the fleet. */
function narrowest(fleet: Fleet, { uuid, name, inTree, traits }: ProviderQuery): readonly (TreeProvider | undefined)[] {
  if (uuid !== undefined) return [fleet.providers.get(uuid)];
  if (name !== undefined) return [fleet.named(name)];
  if (inTree !== undefined) return fleet.providers.get(inTree)?.tree.providers ?? [];
  const trait = traits.required.find((anyOf) => anyOf.length === 1)?.[0];
  if (trait === undefined) return [...fleet.providers.values()];
  return [...fleet.byTrait.rootsWith(trait)].flatMap((root) => fleet.trees.get(root)?.providers ?? []);
}

export function findConsumer({ database }: Service, uuid: string): Promise<ConsumerWithGenerations | undefined> {
  return readConsumer(database, uuid);
}

export async function getHolders({ database }: Service, provider: string): Promise<ProviderHolders> {
  const holders = await readHolders(database, provider);
  if (!holders) throw refuse.providerNotFound(provider);
  return holders;
}
