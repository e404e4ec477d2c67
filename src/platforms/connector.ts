// What Berth needs of a platform. Watching, previews, guards, retries and output are shared, and know no platform.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Consumer, Host, Named, SourceView, StepHost } from '../api/schemas.ts';
import type { Progress } from '../support/progress.ts';

const LOOK_EVERY_MS = 500;

/** Each method throws a Failure if the platform is away, or refuses the credentials. */
export interface Connector<Own extends Task | HostTask = Task> {
  read(survey: Survey): Promise<Reading>;
  /** Follows the task to its end, and judges by what the platform then has. So a repeat is safe. */
  carryOut(task: Own, attempt: TaskAttempt): Promise<void>;
  /**
   * After a time-out. It says what became of the task, or nothing if the guest has arrived meanwhile. A move that goes
   * on is a Failure, so that its step keeps its hold and the next executor follows it.
   */
  abort(task: Own): Promise<string | undefined>;
  switches(): Promise<HostSwitch[]>;
}

export type AnyConnector = Connector<Task | HostTask>;

export interface Survey {
  /** The name that it is synced under. */
  readonly source: string;
  /** Berth's own, for a platform that does not list what it has lost. */
  readonly hosts: (select: string) => Promise<Host[]>;
  readonly consumers: (select: string) => Promise<Consumer[]>;
  readonly progress: Progress;
}

export interface Reading {
  readonly view: Omit<SourceView, 'as_of'>;
  /** What was left out, and why. */
  readonly skipped: readonly string[];
}

export interface TaskGuest {
  readonly uuid: string;
  /** Its UUID, if it has no name. */
  readonly name: string;
  readonly project: string;
  readonly from: Named;
}

/** One guest's part of a step. */
export type Task = StopTask | StartTask | MoveTask;

export interface StopTask extends TaskGuest {
  readonly kind: 'stop';
  /** Whether a start will follow. The guest is then marked if it runs, so that one which was off stays off. */
  readonly isTemporary: boolean;
}

export interface StartTask extends TaskGuest {
  readonly kind: 'start';
}

export interface MoveTask extends TaskGuest {
  /** In a recovery, `from` is dead. */
  readonly kind: 'move' | 'recover';
  readonly to: Named;
}

/** A step on a host from one of the source's templates. */
export interface HostTask {
  readonly kind: 'start_host' | 'stop_host';
  readonly host: StepHost;
}

export interface TaskAttempt {
  /** It ends the waiting, and leaves the platform to go on. */
  readonly signal: AbortSignal;
  /** For the step's output. */
  readonly say: (line: string) => void;
}

/** The platform answered, and the task cannot be done. The message is its reason. */
export class TaskFailed extends Error {}

/** It is out of stock, or a quota is used up. Another template may do. */
export class NoCapacity extends TaskFailed {}

/** Whether the platform's own scheduler may choose a host. */
export interface HostSwitch {
  /** As Berth names it. */
  readonly host: string;
  /** `off` is the platform's operator's doing, and never Berth's to change. */
  readonly position: 'on' | 'off' | 'off for Berth';
  readonly turnOff: (reason: string) => Promise<unknown>;
  readonly turnOn: () => Promise<unknown>;
}

/** A view's hosts are read as a fleet file's, in which brackets make ranges. */
export function literalName(name: string): string {
  return name.replace(/[[\]{}\\]/g, '\\$&');
}

/** Looks until there is something to see. The pauses grow up to `slowestMs`. */
export async function until<Seen>(
  signal: AbortSignal,
  look: () => Promise<Seen | undefined | false>,
  slowestMs: number = LOOK_EVERY_MS,
): Promise<Seen> {
  for (let pauseMs = LOOK_EVERY_MS; ; pauseMs = Math.min(1.5 * pauseMs, slowestMs)) {
    const seen = await look();
    if (seen !== undefined && seen !== false) return seen;
    await sleep(pauseMs, undefined, { signal });
  }
}
