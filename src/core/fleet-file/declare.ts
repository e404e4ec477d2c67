// Writes out a file's ranges and defaults, so that each provider stands alone with the entries that speak of it.
import { entryOf, lastOf, type NonEmpty } from '../../support/collections.ts';
import type { FieldPath } from '../../support/field-path.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { badField, inField } from '../ledger/refusal.ts';
import { childLayers, type FleetDocument, type Layer, type NamedEntry } from './document.ts';
import { expandName, HOST_MARK, MAX_PROVIDERS } from './name-patterns.ts';

const MAX_VALUES = 1_000_000;

export interface Declared {
  readonly name: string;
  readonly uuid: string | undefined;
  readonly parentName: string | null;
  /** The defaults' entry, and then its own. */
  readonly layers: readonly Layer[];
  /** Of the last layer. */
  readonly field: FieldPath;
}

/** The root, and then its descendants, parents first. */
export type DeclaredHost = readonly [Declared, ...Declared[]];

export function* declareFleet({ defaults, hosts }: FleetDocument): Generator<void, DeclaredHost[]> {
  const register = new Register();
  const declared: DeclaredHost[] = [];
  for (const [index, entry] of hosts.entries()) {
    const layer = { entry, field: ['hosts', index] };
    for (const name of namesOf(layer, undefined)) {
      declared.push(
        declareHost(name, defaults ? [{ entry: defaults, field: ['defaults'] }, layer] : [layer], register),
      );
      yield;
    }
  }
  return declared;
}

export function declareHost(
  hostName: string,
  rootLayers: Readonly<NonEmpty<Layer>>,
  register = new Register(),
): DeclaredHost {
  const providers: Declared[] = [];
  const add = (name: string, parentName: string | null, layers: Readonly<NonEmpty<Layer>>): void => {
    const { entry, field } = lastOf(layers);
    const provider = { name, uuid: entry.uuid && canonicalUuid(entry.uuid), parentName, layers, field };
    register.admit(provider);
    providers.push(provider);
    for (const [childName, own] of childrenOf(layers, hostName)) add(childName, name, own);
  };
  add(hostName, null, rootLayers);
  return providers as unknown as DeclaredHost;
}

/** A child that the defaults and the host both name is one child. */
function childrenOf(layers: readonly Layer[], hostName: string): Map<string, NonEmpty<Layer>> {
  const children = new Map<string, NonEmpty<Layer>>();
  for (const layer of layers) {
    const seen = new Set<string>();
    for (const child of childLayers(layer)) {
      for (const name of namesOf(child, hostName)) {
        if (seen.has(name)) throw badField([...child.field, 'name'], `${name} is declared twice.`);
        if (seen.add(name).size > MAX_PROVIDERS) throw tooMany(child.field, MAX_PROVIDERS, 'providers');
        const earlier = children.get(name);
        children.set(name, earlier ? [...earlier, child] : [child]);
      }
    }
  }
  return children;
}

function namesOf({ entry, field }: Layer<NamedEntry>, hostName: string | undefined): string[] {
  return inField([...field, 'name'], () => expandName(entry.name, hostName));
}

/** Keeps names and UUIDs unique, and a short file from standing for unbounded work. */
class Register {
  readonly #names = new Set<string>();
  readonly #namesByUuid = new Map<string, string>();
  #values = 0;

  admit({ name, uuid, parentName, layers, field }: Declared): void {
    if (this.#names.has(name)) {
      const advice = parentName === null ? '' : ` No two providers share a name: use one such as ${HOST_MARK}-gpu0.`;
      throw badField([...field, 'name'], `${name} is declared twice.${advice}`);
    }
    if (this.#names.add(name).size > MAX_PROVIDERS) throw tooMany(field, MAX_PROVIDERS, 'providers');
    if (uuid !== undefined) {
      const holder = entryOf(this.#namesByUuid, uuid, () => name);
      if (holder !== name) throw badField([...field, 'uuid'], `${holder} and ${name} cannot have the same UUID.`);
    }
    for (const { entry } of layers) {
      const { labels = {}, inventories = {}, traits = [], aggregates = [] } = entry;
      this.#values += Object.keys(labels).length + Object.keys(inventories).length + traits.length + aggregates.length;
    }
    if (this.#values > MAX_VALUES) throw tooMany(field, MAX_VALUES, 'labels, inventories, traits and aggregates');
  }
}

function tooMany(field: FieldPath, limit: number, what: string): Error {
  return badField(field, `this takes the document past ${limit} ${what}. Split it.`);
}
