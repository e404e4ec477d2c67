// A fleet file, once it has passed its schema.
import type { FieldPath } from '../../support/field-path.ts';
import type { LabelChanges } from '../labels/labels.ts';
import type { InventorySpec } from '../ledger/inventory.ts';
import type { HostState } from '../ledger/provider.ts';

/** What a file says of a provider. Null removes a class or a label, and a leading `!` a trait or an aggregate. */
export interface Entry {
  readonly uuid?: string;
  readonly state?: HostState;
  readonly state_reason?: string;
  readonly labels?: LabelChanges;
  readonly inventories?: Readonly<Record<string, number | Partial<InventorySpec> | null>>;
  readonly traits?: readonly string[];
  readonly aggregates?: readonly string[];
  readonly children?: readonly NamedEntry[];
}

export interface NamedEntry extends Entry {
  /** A pattern: see name-patterns.ts. */
  readonly name: string;
}

export interface FleetDocument {
  readonly defaults?: Entry;
  readonly hosts: readonly NamedEntry[];
}

/** An entry, and where it stands in its document. */
export interface Layer<Kind extends Entry = Entry> {
  readonly entry: Kind;
  readonly field: FieldPath;
}

export function childLayers({ entry, field }: Layer): Layer<NamedEntry>[] {
  return (entry.children ?? []).map((child, index) => ({ entry: child, field: [...field, 'children', index] }));
}

/** An item of `traits` or `aggregates`. */
export function membershipOf(item: string): { name: string; isWanted: boolean } {
  return item.startsWith('!') ? { name: item.slice(1), isWanted: false } : { name: item, isWanted: true };
}
