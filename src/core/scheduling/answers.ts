// Placement requests, and what scheduling says in answer.
import type { Explanation } from '../candidates/explain.ts';
import type { Labels } from '../labels/labels.ts';
import type { Holdings, RequestDocument } from '../ledger/consumer.ts';
import type { HostState } from '../ledger/provider.ts';
import type { PolicyDocument, Strategy } from '../policy/policy.ts';
import type { LogLine } from './script-contract.ts';

export interface WantedConsumer {
  readonly uuid: string;
  readonly project_id: string;
  readonly user_id: string;
  readonly consumer_type?: string | undefined;
  readonly labels?: Labels | undefined;
  readonly request: RequestDocument;
}

export interface PlacementRequest {
  readonly consumers: readonly WantedConsumer[];
  readonly dry_run?: boolean | undefined;
  readonly allow_new_hosts?: boolean | undefined;
  /** A draft to use instead of the policy in force. Only for a dry run. */
  readonly policy?: Partial<PolicyDocument> | undefined;
}

/** How a host stands for one consumer, in the order in which the parts count. */
export interface Standing {
  /** For each locate rule, the host's tier, from 1. */
  readonly tiers: Readonly<Record<string, number>>;
  /** The rules, not strict, that this host does not keep. */
  readonly relaxed: readonly string[];
  /** From 0 to 1, and higher is better: the weighted mean of the parts. */
  readonly score: number;
  /** By class, the share that would be free for spread, or used for pack. */
  readonly parts: Readonly<Record<string, number>>;
}

export interface ChoiceExplanation extends Standing {
  readonly strategy: Strategy;
  readonly chosen_by: 'ranking' | 'script';
  readonly runners_up: readonly (Standing & { readonly host: { readonly uuid: string; readonly name: string } })[];
}

export interface Placed {
  readonly consumer: string;
  readonly host: { readonly uuid: string; readonly name: string; readonly state: HostState };
  readonly allocations: Readonly<Record<string, { readonly resources: Holdings[string] }>>;
  readonly explanation: ChoiceExplanation;
}

export type ConsumerLogLine = LogLine & { readonly consumer: string };

export interface Placements {
  readonly dry_run: boolean;
  readonly policy_generation: number;
  readonly placements: readonly Placed[];
  readonly log: readonly ConsumerLogLine[];
}

/** Further fields of a berth.no_fit error. */
export interface NoFitDetails {
  readonly outcome: 'impossible' | 'gave_up';
  /** The one that found no host. */
  readonly consumer: string;
  readonly explanation: Explanation;
}

export interface Breach {
  readonly rule: string;
  readonly strict: boolean;
  readonly consumer: string;
  readonly host: { readonly uuid: string; readonly name: string };
  readonly detail: string;
}

export interface PolicyAnswer extends Required<PolicyDocument> {
  /** The rest are there for a dry run. */
  readonly dry_run?: true;
  readonly notes?: readonly string[];
  readonly breach_count?: number;
  /** The first of them, strict rules first. */
  readonly breaches?: readonly Breach[];
}
