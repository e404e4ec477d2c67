// Plans and their steps, as they are stored and served.
import type { Labels } from '../labels/labels.ts';
import type { Holdings } from '../ledger/consumer.ts';
import type { HostState } from '../ledger/provider.ts';

export interface PlanRequest {
  readonly goal: 'drain' | 'recover' | 'rebalance' | 'scale-in';
  /** Picks hosts. Only a drain needs it. */
  readonly select?: string | undefined;
  readonly stop_blocked?: boolean | undefined;
  readonly assume_same_resources?: boolean | undefined;
  readonly max_moves?: number | undefined;
  readonly rules_only?: boolean | undefined;
  readonly empty_for_seconds?: number | undefined;
}

/** Berth makes a `grow` plan itself, for a host that a placement starts. */
export type Goal = PlanRequest['goal'] | 'grow';

export interface StepHost {
  readonly uuid: string;
  readonly name: string;
  /** As it was when the step was planned. */
  readonly state: HostState;
  readonly labels: Labels;
  readonly template: string | null;
}

export interface StepConsumer {
  readonly uuid: string;
  readonly project_id: string;
  readonly user_id: string;
  readonly consumer_type: string | null;
  readonly labels: Labels;
  readonly from: StepHost;
  readonly from_allocations: Holdings;
  /** Both are null for a stop. */
  readonly to: StepHost | null;
  readonly to_allocations: Holdings | null;
  /** The UUID of the hold, which exists while the step is pending or running. */
  readonly hold: string | null;
}

export interface Action {
  readonly kind: 'move' | 'stop' | 'start_host' | 'stop_host';
  /** Set for start_host and stop_host. */
  readonly host: StepHost | null;
  /** More than one only if they must stay together. */
  readonly consumers: readonly StepConsumer[];
}

/** `waiting` is started but not yet held; `pending` is held, and free for an executor to lease. */
export type StepState = 'proposed' | 'waiting' | 'pending' | 'running' | 'succeeded' | 'failed' | 'cancelled';

export interface Ending {
  readonly state: 'succeeded' | 'failed' | 'cancelled';
  readonly note: string | null;
}

export interface Attempt {
  readonly started_at: string;
  readonly duration_ms: number;
  /** Null if a signal ended the command, or it never ran. */
  readonly exit_status: number | null;
  /** Why there is no exit status, such as a time-out. */
  readonly error: string | null;
  /** The end of what it printed. */
  readonly output: string;
}

export interface Step extends Action {
  readonly id: number;
  readonly plan: number;
  readonly goal: Goal;
  readonly state: StepState;
  /** A step of a later wave needs the room that earlier ones free, so it waits for them. */
  readonly wave: number;
  /** Why it was planned again, or failed. */
  readonly note: string | null;
  readonly executor: string | null;
  readonly lease_expires_at: string | null;
  readonly finished_at: string | null;
  readonly attempts: readonly Attempt[];
}

export interface Blocker {
  readonly consumer: string;
  readonly labels: Labels;
  readonly host: { readonly uuid: string; readonly name: string };
  readonly cause:
    'no_fit' | 'gave_up' | 'script' | 'no_request' | 'never_move' | 'in_motion' | 'arrived' | 'host_down' | 'two_hosts';
  /** The rules that removed hosts. */
  readonly rules: readonly string[];
  readonly detail: string;
}

/** One that is between two hosts is somebody else's to settle, and nothing can be stopped on a dead host. */
export function mayBeStopped({ cause }: Blocker): boolean {
  return cause !== 'in_motion' && cause !== 'host_down' && cause !== 'two_hosts';
}

/** What a plan says beside its steps. */
export interface Outline {
  /** The hosts to be emptied or stopped. */
  readonly hosts: readonly { readonly uuid: string; readonly name: string }[];
  readonly blockers: readonly Blocker[];
  /** For a rebalance: the fullest host's load less the emptiest's, from 0 to 1. */
  readonly imbalance: { readonly before: number; readonly after: number } | null;
  readonly notes: readonly string[];
}

/**
 * `moved`, `stopped`, `remaining` and `blocked` count consumers, or hosts to start or stop. The others count steps. Once a
 * plan has ended, `remaining` is who was left then, apart from its blockers.
 */
export interface PlanProgress {
  readonly steps: number;
  readonly succeeded: number;
  readonly remaining: number;
  readonly failed: number;
  readonly cancelled: number;
  readonly moved: number;
  readonly stopped: number;
  readonly blocked: number;
}

export interface PlanSummary {
  readonly id: number;
  readonly goal: Goal;
  /** `done` and `incomplete` say whether its goal held when it ended. A cancelled plan is `running` while a step is. */
  readonly state: 'proposed' | 'running' | 'done' | 'incomplete' | 'cancelled';
  readonly actor: string;
  readonly created_at: string;
  readonly started_at: string | null;
  readonly cancelled_at: string | null;
  readonly request: Omit<PlanRequest, 'goal'>;
  readonly progress: PlanProgress;
}

/** How the ledger stood when a plan ended. */
export interface Verdict {
  readonly is_met: boolean;
  readonly remaining: number;
}

/** A consumer that holds resources on a host which it was to leave. */
export interface Leftover extends Pick<Blocker, 'consumer' | 'labels' | 'host'> {
  /** Null if it holds them itself. */
  readonly through: { readonly kind: 'hold' | 'migration'; readonly uuid: string } | null;
}

/** How the ledger stands now, for a plan that has ended. */
export interface GoalCheck {
  readonly goal_holds: boolean;
  /** Why the goal does not hold. */
  readonly unmet: string | null;
  /** The first of them. */
  readonly left: readonly Leftover[];
  readonly left_count: number;
}

export interface Plan extends PlanSummary, Outline, GoalCheck {
  readonly steps: readonly Step[];
}

export interface LeaseRequest {
  /** A name for people to read. */
  readonly executor: string;
  /** Without it, a step of any plan will do. */
  readonly plan?: number | undefined;
  readonly lease_seconds?: number | undefined;
}

export interface Lease {
  /** Both are null when no step can run now. */
  readonly step: Step | null;
  readonly lease: string | null;
  /** Steps that are waiting, pending or running, this one included. */
  readonly open: number;
}

export interface Renewal {
  readonly lease: string;
  readonly lease_seconds?: number | undefined;
  readonly attempt?: Attempt | undefined;
}

export interface StepResult {
  readonly outcome: 'succeeded' | 'failed';
  /** An executor gives its lease. An admin gives `force` instead. */
  readonly lease?: string | undefined;
  readonly force?: boolean | undefined;
  readonly attempt?: Attempt | undefined;
  readonly note?: string | undefined;
}
