// What a placement script is given, and what comes of running it. The fields keep the names of Incus's scriptlets.
import type { Figures } from '../fleet/capacity.ts';
import type { Labels } from '../labels/labels.ts';
import type { Amounts } from '../ledger/consumer.ts';

export type Reason = 'new' | 'evacuation' | 'rebalance';

export interface ScriptRequest {
  /** The consumer's UUID. */
  readonly name: string;
  readonly project: string;
  readonly labels: Labels;
  readonly resources: Amounts;
  readonly reason: Reason;
}

export interface ScriptHost {
  readonly server_name: string;
  readonly labels: Labels;
  readonly free: Amounts;
}

export interface CandidatePage {
  readonly hosts: readonly ScriptHost[];
  readonly isLast: boolean;
}

export interface ScriptInstance {
  readonly name: string;
  /** The host's name. */
  readonly location: string;
  readonly labels: Labels;
  readonly resources: Amounts;
}

/** Answers for the built-ins that read. A 4xx Refusal is thrown on into the script; any other error ends the run. */
export interface Lookups {
  readonly project: (name: string) => Promise<{ name: string; labels: Labels }>;
  readonly instances: (filter: { project?: string; location?: string }) => Promise<ScriptInstance[]>;
  readonly hostResources: (name: string) => Promise<Record<string, Figures>>;
  /** Unless the call has them all: the next few candidates, or all the rest. Any error ends the run. */
  readonly moreCandidates?: ((all: boolean) => Promise<CandidatePage>) | undefined;
}

export interface ScriptCall {
  readonly source: string;
  readonly request: ScriptRequest;
  /** The first few, or all. */
  readonly candidates: readonly ScriptHost[];
  /** Whether the caller is inside a transaction. */
  readonly holdsLocks?: boolean;
}

export interface LogLine {
  readonly level: 'info' | 'warn' | 'error';
  readonly message: string;
}

export interface ScriptOutcome {
  /** The name of one of the candidates, if the script chose. */
  readonly target?: string;
  /** Set if it refused: the message given to fail(), or what went wrong and on which line. */
  readonly refusal?: string;
  readonly log: readonly LogLine[];
}

export interface ScriptRunner {
  readonly run: (call: ScriptCall, lookups: Lookups) => Promise<ScriptOutcome>;
  /** Why the source cannot be a placement script, or undefined if it can. */
  readonly check: (source: string) => Promise<string | undefined>;
}
