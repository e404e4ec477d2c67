// A step of a plan: what is to be done, and how far it has got.
import type { Attempt, Goal, HostState, StepState } from '../../api/schemas.ts';
import type { Labels } from '../labels/labels.ts';
import type { Holdings } from '../ledger/consumer.ts';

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
  readonly projectId: string;
  readonly userId: string;
  readonly type: string | null;
  readonly labels: Labels;
  readonly from: StepHost;
  readonly fromAllocations: Holdings;
}

export interface MovedConsumer extends StepConsumer {
  readonly to: StepHost;
  readonly toAllocations: Holdings;
}

export interface MoveAction {
  readonly kind: 'move';
  /** More than one only if they must stay together. */
  readonly consumers: readonly MovedConsumer[];
}

/** A start undoes a roll's stop. */
export interface StopAction {
  readonly kind: 'stop' | 'start';
  readonly consumers: readonly StepConsumer[];
}

export interface HostAction {
  readonly kind: 'start_host' | 'stop_host' | 'maintain_host';
  readonly host: StepHost;
}

export type Action = MoveAction | StopAction | HostAction;

export interface StepStatus {
  readonly id: number;
  readonly plan: number;
  readonly goal: Goal;
  /** `waiting` is started but not yet held; `pending` is held, and free for an executor to lease. */
  readonly state: StepState;
  /** A step of a later wave needs the room that earlier ones free, so it waits for them. */
  readonly wave: number;
  /** Why it was planned again, or failed. */
  readonly note: string | null;
  readonly executor: string | null;
  readonly lease: string | null;
  readonly leaseExpiresAt: string | null;
  readonly isLeaseLive: boolean;
  readonly finishedAt: string | null;
  readonly attempts: readonly Attempt[];
}

export type MoveStep = StepStatus & MoveAction;
export type ConsumerStep = MoveStep | (StepStatus & StopAction);
export type HostStep = StepStatus & HostAction;
export type Step = ConsumerStep | HostStep;

export interface Ending {
  readonly state: 'succeeded' | 'failed' | 'cancelled';
  readonly note: string | null;
}

export function isHostStep(step: Step): step is HostStep {
  return 'host' in step;
}

export function isConsumerStep(step: Step): step is ConsumerStep {
  return 'consumers' in step;
}

/** If so it may have had its effect, whatever has become of it since. */
export function hasBeenLeased({ executor }: Step): boolean {
  return executor !== null;
}

export function consumersOf(action: Action): readonly StepConsumer[] {
  return 'consumers' in action ? action.consumers : [];
}

export function movesOf(action: Action): readonly MovedConsumer[] {
  return action.kind === 'move' ? action.consumers : [];
}

/** The same step, for only some of its consumers. */
export function keeping(step: ConsumerStep, keeps: (consumer: StepConsumer) => boolean): ConsumerStep {
  return step.kind === 'move'
    ? { ...step, consumers: step.consumers.filter(keeps) }
    : { ...step, consumers: step.consumers.filter(keeps) };
}
