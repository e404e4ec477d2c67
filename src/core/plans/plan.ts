// A plan: its goal, what it says beside its steps, and how it ended.
import type { Blocker, Plan as PlanView, PlanSummary } from '../../api/schemas.ts';
import type { Named } from '../../api/schemas.ts';
import type { Step } from './step.ts';

export type NoteCode = NonNullable<PlanView['note_codes']>[number];

/** One that is between two hosts is somebody else's to settle, and nothing can be stopped on a dead host. */
export function mayBeStopped({ cause }: Blocker): boolean {
  return cause !== 'in_motion' && cause !== 'host_down' && cause !== 'two_hosts';
}

/** What a plan says beside its steps. */
export interface Outline extends Pick<PlanView, 'hosts' | 'blockers' | 'imbalance' | 'peaks' | 'notes' | 'note_codes'> {
  /** A roll's `hosts`, by domain. */
  readonly domains?: readonly { readonly name: string; readonly hosts: readonly Named[] }[];
}

/** How the ledger stood when a plan ended. */
export interface Verdict {
  readonly is_met: boolean;
  readonly remaining: number;
}

/** How the ledger stands now, for a plan that has ended. */
export type GoalCheck = Pick<PlanView, 'goal_holds' | 'unmet' | 'left' | 'left_count'>;

export interface Plan extends PlanSummary, Outline, GoalCheck {
  readonly steps: readonly Step[];
}
