import type { Inventory } from './inventory.ts';

export const SHARING_TRAIT = 'MISC_SHARES_VIA_AGGREGATE';
export const MAX_TREE_DEPTH = 64;

export interface Provider {
  readonly uuid: string;
  readonly name: string;
  readonly parentUuid: string | null;
  readonly generation: number;
  readonly updatedAtMs: number;
  readonly inventories: ReadonlyMap<string, Inventory>;
  readonly traits: ReadonlySet<string>;
  readonly aggregates: ReadonlySet<string>;
}

export function isSharing(provider: Provider): boolean {
  return provider.traits.has(SHARING_TRAIT);
}
