// The answers to the questions that change nothing.
import type { Blocker } from './plan.ts';

export interface DomainVerdict {
  /** The host's name, or the label's value. */
  readonly name: string;
  /** Null for a host that is a domain of its own. */
  readonly label: string | null;
  readonly hosts: number;
  readonly consumers: number;
  readonly stranded_count: number;
  /** The first of them. */
  readonly stranded: readonly Blocker[];
}

export interface Resilience {
  readonly by: string;
  readonly resilient: boolean;
  readonly domains: readonly DomainVerdict[];
  readonly notes: readonly string[];
}

export interface Headroom {
  readonly count: number;
  /** How many hosts have room for at least one. */
  readonly hosts: number;
  /** What ends it on the most hosts. Null if no host is of the right kind. */
  readonly runs_out_first: string | null;
  readonly limits: readonly { readonly resource_class: string; readonly hosts: number }[];
  readonly summary: string;
}
