// The shapes of requests that no pure module defines already.
import type { LabelChanges } from '../core/labels/labels.ts';
import type { Selectable } from '../core/labels/selector.ts';
import type { HostState } from '../core/ledger/provider.ts';

export interface Selection {
  readonly select?: string | undefined;
  /** Text to find, in any letter case, in a name, a UUID, a project or a label's value. */
  readonly search?: string | undefined;
}

export interface ConsumerSelection extends Selection {
  readonly provider?: string | undefined;
  readonly project_id?: string | undefined;
  readonly consumer_type?: string | undefined;
}

export interface PageQuery {
  /** Hosts: name, state or a class, by its share in use. Consumers: uuid, project_id, consumer_type or created_at. */
  readonly sort?: string | undefined;
  readonly order?: 'asc' | 'desc' | undefined;
  readonly limit?: number | undefined;
  readonly marker?: string | undefined;
  /** Asks for `total`. */
  readonly count?: boolean | undefined;
}

export interface LabelRequest extends Selection {
  readonly kind: Selectable;
  readonly select: string;
  readonly labels?: LabelChanges | undefined;
  /** Only for hosts. */
  readonly state?: HostState | undefined;
  readonly dry_run?: boolean | undefined;
}

export interface ApplyOptions {
  readonly dry_run?: boolean | undefined;
  readonly prune?: boolean | undefined;
  readonly select?: string | undefined;
}

export interface WriteOptions {
  /** Gives the answer that the write would give, and changes nothing. */
  readonly dry_run?: boolean | undefined;
}
