import { NO_LABELS, type Labels } from '../labels/labels.ts';
import type { Inventory } from './inventory.ts';

export const SHARING_TRAIT = 'MISC_SHARES_VIA_AGGREGATE';
/** Nova sets the first on each of its hosts, and the second while the host's service is disabled. */
export const NOVA_HOST_TRAIT = 'COMPUTE_NODE';
export const DISABLED_TRAIT = 'COMPUTE_STATUS_DISABLED';
export const MAX_TREE_DEPTH = 64;

export const HOST_STATES = ['active', 'cordoned', 'down', 'provisioning'] as const;
export type HostState = (typeof HOST_STATES)[number];

/** Every provider has these, but only a root's count: they are its host's. */
export interface HostFields {
  readonly state: HostState;
  readonly labels: Labels;
  /** The template that it was started from. */
  readonly template: string | null;
}

export const PLAIN_HOST: HostFields = { state: 'active', labels: NO_LABELS, template: null };

export interface Provider extends HostFields {
  readonly uuid: string;
  readonly name: string;
  readonly parentUuid: string | null;
  readonly generation: number;
  readonly updatedAtMs: number;
  readonly inventories: ReadonlyMap<string, Inventory>;
  readonly traits: ReadonlySet<string>;
  readonly aggregates: ReadonlySet<string>;
}

export type NewProvider = Omit<Provider, 'updatedAtMs'>;

export function isSharing(provider: Provider): boolean {
  return provider.traits.has(SHARING_TRAIT);
}

/** Whether the machine is taken to be running. */
export function isInService({ state }: HostFields): boolean {
  return state === 'active' || state === 'cordoned';
}
