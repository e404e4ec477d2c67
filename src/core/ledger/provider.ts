import type { HostState } from '../../api/schemas.ts';
import { NO_LABELS, type Labels } from '../labels/labels.ts';
import type { Inventory } from './inventory.ts';

export const SHARING_TRAIT = 'MISC_SHARES_VIA_AGGREGATE';
/** Nova sets the first on each of its hosts, and the second while the host's service is disabled. */
export const NOVA_HOST_TRAIT = 'COMPUTE_NODE';
export const DISABLED_TRAIT = 'COMPUTE_STATUS_DISABLED';
export const MAX_TREE_DEPTH = 64;

/** Who took a host out of service, and why. It is stored. */
export interface StateOrigin {
  readonly by: string;
  readonly reason: string | null;
  /** The automatic work that set it, and so may lift it. A person's has none. */
  readonly owner?: 'source' | `plan ${number}`;
  /** What the host goes back to when a source lifts its state. Without it, that is active. */
  readonly covers?: Standing | undefined;
}

export interface Standing {
  readonly state: HostState;
  /** Null while it is active, and for a state that is older than this field. */
  readonly stateOrigin: StateOrigin | null;
}

/** What a source has added to a provider, and so may take away. It is stored. */
export interface ProviderMark {
  readonly name: string;
  readonly isCreated: boolean;
  readonly labels: Labels;
  readonly classes: readonly string[];
  readonly traits: readonly string[];
  readonly aggregates: readonly string[];
}

/** Every provider has these, but only a root's count: they are its host's. */
export interface HostFields extends Standing {
  readonly labels: Labels;
  /** The template that it was started from. */
  readonly template: string | null;
}

export const PLAIN_HOST: HostFields = { state: 'active', stateOrigin: null, labels: NO_LABELS, template: null };

export interface Provider extends HostFields {
  readonly uuid: string;
  readonly name: string;
  readonly parentUuid: string | null;
  readonly generation: number;
  readonly updatedAtMs: number;
  readonly inventories: ReadonlyMap<string, Inventory>;
  readonly traits: ReadonlySet<string>;
  readonly aggregates: ReadonlySet<string>;
  readonly source?: ProviderMark | null | undefined;
}

export type NewProvider = Omit<Provider, 'updatedAtMs'>;

export function isSharing(provider: Provider): boolean {
  return provider.traits.has(SHARING_TRAIT);
}

/** Whether the machine is taken to be running. */
export function isInService({ state }: HostFields): boolean {
  return state === 'active' || state === 'cordoned';
}
