// A fleet file, once it has passed its schema.
import type { Fleet, HostEntry } from '../../api/schemas.ts';
import type { FieldPath } from '../../support/field-path.ts';

/** What a file says of a provider. Null removes a class or a label, and a leading `!` a trait or an aggregate. */
export type Entry = Omit<HostEntry, 'name'>;

/** Its name is a pattern: see name-patterns.ts. */
export type NamedEntry = HostEntry;

export type FleetDocument = Fleet;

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
