// A provider as it is once a file's entries are laid over it. What they do not mention stays.
import type { HostState } from '../../api/schemas.ts';
import { normalUuid } from '../../support/uuid.ts';
import { setByPerson } from '../fleet/host-state.ts';
import { changeLabels, type LabelChanges } from '../labels/labels.ts';
import { inventorySpec, withUsed, type Inventory, type InventorySpec } from '../ledger/inventory.ts';
import { PLAIN_HOST, type NewProvider, type Provider } from '../ledger/provider.ts';
import { inField } from '../ledger/refusal.ts';
import type { Declared, DeclaredHost } from './declare.ts';
import { differencesBetween, type Difference } from './differences.ts';
import { membershipOf, type Entry } from './document.ts';

export interface ProviderChange {
  readonly declared: Declared;
  /** Undefined for a new provider, whose differences are from a bare one. */
  readonly before: Provider | undefined;
  readonly after: NewProvider;
  readonly differences: readonly Difference[];
}

const BARE: Omit<NewProvider, 'uuid' | 'name' | 'parentUuid'> = {
  ...PLAIN_HOST,
  generation: 0,
  inventories: new Map(),
  traits: new Set(),
  aggregates: new Set(),
};

/** Who writes a document: it decides what the entries make of a provider. `base` is bare if the provider is new. */
export interface Writer {
  readonly uuidFor: (name: string) => string;
  readonly merge: (base: NewProvider, declared: Declared, isNew: boolean) => NewProvider;
}

/** `existing` is by name. */
export function changesOf(
  host: DeclaredHost,
  existing: ReadonlyMap<string, Provider>,
  { uuidFor, merge }: Writer,
): ProviderChange[] {
  const uuids = new Map<string | null, string>();
  return host.map((declared) => {
    const before = existing.get(declared.name);
    const uuid = before?.uuid ?? declared.uuid ?? uuidFor(declared.name);
    uuids.set(declared.name, uuid);
    const base = { ...(before ?? BARE), uuid, name: declared.name, parentUuid: uuids.get(declared.parentName) ?? null };
    const merged = merge(base, declared, !before);
    const differences = differencesBetween(base, merged);
    const advances = differences.some(({ kind }) => kind.startsWith('provider.'));
    return { declared, before, after: { ...merged, generation: base.generation + Number(advances) }, differences };
  });
}

export function mergeForPerson(base: NewProvider, { name, layers, field }: Declared, by: string): NewProvider {
  const entries = layers.map(({ entry }) => entry);
  const { state, reason } = stateIn(entries);
  return {
    ...mergeResources(base, entries),
    ...(state && setByPerson(base, { state, reason, by })),
    labels: inField([...field, 'labels'], () => changeLabels(base.labels, labelsIn(entries), name)),
  };
}

export function stateIn(entries: readonly Entry[]): { state: HostState | undefined; reason: string | undefined } {
  return { state: entries.findLast(({ state }) => state)?.state, reason: entries.at(-1)?.state_reason };
}

export function labelsIn(entries: readonly Entry[]): LabelChanges {
  return Object.assign({}, ...entries.map((entry) => entry.labels)) as LabelChanges;
}

/** All but the state and the labels. */
export function mergeResources(base: NewProvider, entries: readonly Entry[]): NewProvider {
  const traits = entries.flatMap((entry) => entry.traits ?? []);
  const aggregates = entries.flatMap((entry) => entry.aggregates ?? []);
  return {
    ...base,
    inventories: mergeInventories(base.inventories, entries),
    traits: mergeMembers(base.traits, traits, (trait) => trait),
    aggregates: mergeMembers(base.aggregates, aggregates, (uuid) => normalUuid(uuid)),
  };
}

/** A class that nothing gives a total is left out, so that defaults can set a ratio for the hosts that have it. */
function mergeInventories(base: NewProvider['inventories'], entries: readonly Entry[]): Map<string, Inventory> {
  const wanted = new Map<string, Partial<InventorySpec> | null>();
  for (const [name, given] of entries.flatMap(({ inventories = {} }) => Object.entries(inventories))) {
    const fields = typeof given === 'number' ? { total: given } : given;
    wanted.set(name, fields && { ...wanted.get(name), ...fields });
  }
  const merged = new Map(base);
  for (const [name, fields] of wanted) {
    const { total, used = 0, ...rest } = { ...base.get(name), ...fields };
    if (fields === null || total === undefined) merged.delete(name);
    else merged.set(name, withUsed(inventorySpec({ ...rest, total }), used));
  }
  return merged;
}

function mergeMembers(
  base: ReadonlySet<string>,
  items: readonly string[],
  canonical: (name: string) => string,
): Set<string> {
  const members = new Set(base);
  for (const { name, isWanted } of items.map(membershipOf)) {
    if (isWanted) members.add(canonical(name));
    else members.delete(canonical(name));
  }
  return members;
}
