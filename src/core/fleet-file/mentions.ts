// The resource classes and traits that a document names.
import { entryOf } from '../../support/collections.ts';
import type { FieldPath } from '../../support/field-path.ts';
import type { NameKind } from '../ledger/vocabulary.ts';
import type { DeclaredHost } from './declare.ts';
import { membershipOf, type Layer } from './document.ts';

export interface Mention {
  /** Its first place. */
  readonly field: FieldPath;
  /** False if the document only removes it. */
  isWanted: boolean;
}

export type Mentions = Readonly<Record<NameKind, ReadonlyMap<string, Mention>>>;

export function mentionsIn(hosts: readonly DeclaredHost[]): Mentions {
  const mentions = { resource_class: new Map<string, Mention>(), trait: new Map<string, Mention>() };
  const note = (kind: NameKind, name: string, isWanted: boolean, field: FieldPath): void => {
    entryOf(mentions[kind], name, () => ({ field, isWanted })).isWanted ||= isWanted;
  };
  for (const { entry, field } of distinctLayers(hosts)) {
    for (const [name, given] of Object.entries(entry.inventories ?? {})) {
      note('resource_class', name, given !== null, [...field, 'inventories', name]);
    }
    for (const [index, { name, isWanted }] of (entry.traits ?? []).map(membershipOf).entries()) {
      note('trait', name, isWanted, [...field, 'traits', index]);
    }
  }
  return mentions;
}

/** The hosts of a range share their entries. */
function distinctLayers(hosts: readonly DeclaredHost[]): Iterable<Layer> {
  const layers = hosts.flat().flatMap((provider) => provider.layers);
  return new Map(layers.map((layer) => [layer.entry, layer])).values();
}
