// Moves, stops and starts instances. A move is live where Incus can, and otherwise stopped, moved and started.
import { Failure } from '../../support/failure.ts';
import {
  TaskFailed,
  until,
  type MoveTask,
  type StopTask,
  type Task,
  type TaskAttempt,
  type StartTask,
} from '../connector.ts';
import { pathOf, spareUuidOf, uuidOf, type Incus, type Instance } from './incus.ts';

/** The keys that Berth writes on an instance start with this. */
export const OWN_KEYS = 'user.berth/moving-';
/** Set before an instance is stopped for a move or a roll, so that whichever executor goes on starts it again. */
const RESTART = `${OWN_KEYS}restart`;
const DEFAULT_SHUTDOWN_SECONDS = 30;
const ABORT_WAIT_MS = 60_000;

/** It asks to be stopped rather than moved, or it is ephemeral and a stop would delete it. */
export function mustStay(instance: Instance): boolean {
  return (
    (instance.expanded_config?.['cluster.evacuate'] ?? '').endsWith('stop') ||
    (instance.ephemeral && !canMoveLive(instance))
  );
}

function canMoveLive({ type, expanded_config: config = {} }: Instance): boolean {
  const wish = config['cluster.evacuate'] || 'auto';
  return (
    wish === 'live-migrate' ||
    (wish === 'auto' && type === 'virtual-machine' && /^(true|1|yes|on)$/i.test(config['migration.stateful'] ?? ''))
  );
}

export async function moveInstance(incus: Incus, task: MoveTask, attempt: TaskAttempt): Promise<void> {
  const { name, from, to } = task;
  const before = await settled(incus, task, attempt);
  const failure =
    before.location === from.name ? await migrate(incus, task, before, attempt).catch(asVerdict) : undefined;
  const after = await settled(incus, task, attempt);
  const hasArrived = after.location === to.name;
  // A dead member's instance had no time to be marked. Incus keeps whether it was running.
  const wasLost = task.kind === 'recover' && hasArrived && after.config?.['volatile.last_state.power'] === 'RUNNING';
  const startFailure = await restart(incus, after, wasLost, attempt).catch(asVerdict);
  if (!hasArrived)
    throw new TaskFailed(
      [failure, `${name} is on ${after.location}.`, startFailure && `It did not start again. ${startFailure}`]
        .filter(Boolean)
        .join(' '),
    );
  if (startFailure) throw new TaskFailed(`${name} is on ${to.name}, but did not start there. ${startFailure}`);
  attempt.say(`${name} is on ${to.name}.`);
}

function asVerdict(error: unknown): string {
  if (error instanceof TaskFailed) return error.message.replace(/\.?$/, '.');
  throw error;
}

async function migrate(
  incus: Incus,
  { name, to }: MoveTask,
  instance: Instance,
  attempt: TaskAttempt,
): Promise<undefined> {
  if (mustStay(instance)) throw new TaskFailed(`${name} is ephemeral, or its cluster.evacuate says to stop it`);
  if (instance.status === 'Frozen') throw new TaskFailed(`${name} is frozen, and would lose its memory`);
  const isRunning = instance.config !== null && instance.status !== 'Stopped';
  const live = isRunning && canMoveLive(instance);
  if (isRunning && !live) {
    await incus.change('PATCH', pathOf(instance), { config: { [RESTART]: 'true' } }, attempt.signal);
    await shutDown(incus, instance, attempt);
  }
  attempt.say(`${live ? 'Live-migrating' : 'Moving'} ${name} to ${to.name}.`);
  await incus.change(
    'POST',
    `${pathOf(instance)}&target=${encodeURIComponent(to.name)}`,
    { migration: true, live },
    attempt.signal,
  );
  return undefined;
}

/** It is never forced: an instance that does not shut down in its own time stays, and the step fails. */
async function shutDown(incus: Incus, instance: Instance, { signal, say }: TaskAttempt): Promise<void> {
  const timeout = Number(instance.expanded_config?.['boot.host_shutdown_timeout']) || DEFAULT_SHUTDOWN_SECONDS;
  say(`Stopping ${instance.name}.`);
  await incus.change('PUT', pathOf(instance, '/state'), { action: 'stop', timeout }, signal);
}

/** After a move the mark goes even if the start fails, or a later move would start an instance that somebody had left stopped. */
async function restart(
  incus: Incus,
  instance: Instance,
  wasLost: boolean,
  { signal, say }: TaskAttempt,
): Promise<undefined> {
  const isMarked = Boolean(instance.config?.[RESTART]);
  let failure: string | undefined;
  if ((isMarked || wasLost) && instance.status === 'Stopped') {
    say(`Starting ${instance.name} on ${instance.location}.`);
    failure = await incus
      .change('PUT', pathOf(instance, '/state'), { action: 'start' }, signal)
      .then(() => undefined, asVerdict);
  }
  if (isMarked) await incus.change('PATCH', pathOf(instance), { config: { [RESTART]: '' } }, signal);
  if (failure) throw new TaskFailed(failure);
  return undefined;
}

export async function stopInstance(incus: Incus, task: StopTask, attempt: TaskAttempt): Promise<void> {
  const instance = await settled(incus, task, attempt);
  if (instance.status !== 'Stopped') {
    if (task.isTemporary && instance.ephemeral)
      throw new TaskFailed(`${task.name} is ephemeral, and a stop would delete it.`);
    if (task.isTemporary)
      await incus.change('PATCH', pathOf(instance), { config: { [RESTART]: 'true' } }, attempt.signal);
    await shutDown(incus, instance, attempt);
  }
  // An ephemeral one is gone now.
  const { status = 'Stopped' } = (await find(incus, task)) ?? {};
  if (status !== 'Stopped') throw new TaskFailed(`${task.name} is still ${status}.`);
  attempt.say(`${task.name} is stopped.`);
}

export async function startInstance(incus: Incus, task: StartTask, attempt: TaskAttempt): Promise<void> {
  const instance = await settled(incus, task, attempt);
  // Started here first, so that a failure keeps the mark for a retry.
  if (instance.config?.[RESTART] && instance.status === 'Stopped')
    await incus.change('PUT', pathOf(instance, '/state'), { action: 'start' }, attempt.signal);
  await restart(incus, await settled(incus, task, attempt), false, attempt);
  attempt.say(`${task.name} is ${(await settled(incus, task, attempt)).status}.`);
}

/** The copy of a move can be cancelled. An instance that was stopped for it is started again, wherever it then is. */
export async function abortMove(incus: Incus, task: Task): Promise<string | undefined> {
  const attempt = { signal: AbortSignal.timeout(ABORT_WAIT_MS), say: (): void => {} };
  const instance = await find(incus, task);
  const copies = (instance ? await incus.operationsOn(instance) : []).filter(
    ({ may_cancel: mayCancel, description }) => mayCancel && /migrat/i.test(description),
  );
  for (const { id } of copies)
    await incus.change('DELETE', `/operations/${id}`, undefined, attempt.signal).catch(asVerdict);
  try {
    const after = await settled(incus, task, attempt);
    await restart(incus, after, false, attempt);
    if ('to' in task && after.location === task.to.name) return undefined;
    return `${copies.length > 0 ? 'The move was cancelled. ' : ''}${task.name} is on ${after.location}.`;
  } catch (error) {
    if (!attempt.signal.aborted) throw error;
    throw new Failure(`It timed out, and Incus is still at work on ${task.name}. The next run follows it.`);
  }
}

/** The instance once nothing is changing it. An earlier executor's move may be under way. */
function settled(incus: Incus, task: Task, { signal }: TaskAttempt): Promise<Instance> {
  return until(signal, async () => {
    const instance = await find(incus, task);
    if (!instance) throw new TaskFailed(`Incus has no instance ${task.name} with the UUID ${task.uuid}.`);
    const isBusy = (await incus.operationsOn(instance)).some((operation) => operation.class === 'task');
    return !isBusy && (await find(incus, task));
  });
}

/** By its UUID, since it may have been renamed. A dead member's has none, and is known by its name and its place. */
async function find(incus: Incus, task: Task): Promise<Instance | undefined> {
  const hasUuid = (instance: Instance): boolean => [uuidOf(instance), spareUuidOf(instance)].includes(task.uuid);
  const named = await incus.instance(task);
  if (named && hasUuid(named)) return named;
  const own = await incus.instances(task.project);
  return (
    own.find(hasUuid) ??
    own.find(({ config, name, location }) => !config && name === task.name && location === task.from.name)
  );
}
