// One attempt at a step, through a platform's connector.
import type { Attempt, Step } from '../api/schemas.ts';
import { describeStep } from '../frontend/describe-step.ts';
import { NoCapacity, TaskFailed, type AnyConnector, type HostTask, type Task } from '../platforms/connector.ts';
import { nameOf } from '../support/labels.ts';
import { LogFolder, Output } from './output.ts';

const MAX_ERROR_CHARACTERS = 500;

export interface PlatformJob {
  readonly connector: AnyConnector;
  /** The name that the platform is synced under. */
  readonly source: string;
  /** 0 is no limit. */
  readonly timeoutSeconds: number;
  readonly logs: LogFolder | undefined;
}

/** `cut` only ends the waiting, since the step's next executor follows the same move. A Failure means that nobody knows. */
export async function attemptOnPlatform(
  { connector, timeoutSeconds, logs }: PlatformJob,
  step: Step,
  cut: AbortSignal,
): Promise<Attempt> {
  const [startedAt, began] = [new Date().toISOString(), performance.now()];
  const output = new Output({ secrets: [], logs }, step, describeStep(step));
  const say = (line: string): void => output.add(Buffer.from(`${line}\n`));
  const timeout = timeoutSeconds > 0 ? [AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))] : [];
  const signal = AbortSignal.any([cut, ...timeout]);
  let hasNoCapacity = false;
  const verdict = (error: unknown): string => {
    hasNoCapacity = error instanceof NoCapacity;
    if (error instanceof TaskFailed) return error.message;
    throw error;
  };
  const failureOf = (task: Task | HostTask): Promise<string | undefined> =>
    connector.carryOut(task, { signal, say }).then(
      () => undefined,
      async (error: unknown) => {
        if ((error as Error).name !== 'AbortError') return verdict(error);
        if (cut.aborted) return cut.reason as string;
        const account = await connector.abort(task).catch(verdict);
        return account && `It timed out after ${timeoutSeconds}s. ${account}`;
      },
    );

  let failure: string | undefined;
  for (const task of tasksOf(step)) failure ??= await failureOf(task);
  if (failure && failure.length > MAX_ERROR_CHARACTERS) say(failure);
  return {
    started_at: startedAt,
    duration_ms: Math.round(performance.now() - began),
    exit_status: failure ? null : 0,
    error: failure?.slice(0, MAX_ERROR_CHARACTERS).replaceAll('\0', '').toWellFormed() ?? null,
    output: output.close(failure ?? 'Done.'),
    no_capacity: hasNoCapacity || undefined,
  };
}

function tasksOf(step: Step): (Task | HostTask)[] {
  if (step.kind === 'start_host' || step.kind === 'stop_host') return [{ kind: step.kind, host: step.host }];
  const { goal, kind, consumers } = step;
  return consumers.map(({ uuid, labels, project_id: project, from, to }): Task => {
    const guest = { uuid, name: nameOf({ uuid, labels }), project, from };
    if (to) return { ...guest, kind: goal === 'recover' ? 'recover' : 'move', to };
    return kind === 'start' ? { ...guest, kind } : { ...guest, kind: 'stop', isTemporary: goal === 'roll' };
  });
}
