// A plan: its goal, what it says beside its steps, and how it ended.
import type { Goal, Leftover, Plan as PlanView, PlanProgress, PlanRequest } from '../../api/schemas.ts';
import type { Labels } from '../labels/labels.ts';
import type { Step } from './step.ts';

export type NoteCode = NonNullable<PlanView['note_codes']>[number];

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
  /** For those of the notes that a front end has advice for. */
  readonly note_codes?: readonly NoteCode[];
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
