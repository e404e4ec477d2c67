// Moves, stops and starts guests. Each is judged by where and how the guest is afterwards.
import { Failure } from '../../support/failure.ts';
import { TaskFailed, type MoveTask, type StartTask, type StopTask, type Task, type TaskAttempt } from '../connector.ts';
import { HA_RECOVERS, pathOf, Refused, sidOf, uuidEndOf, type Guest, type Proxmox } from './proxmox.ts';
import { carryOutOrder, isBusy, jobPath, jobsOn, serviceOf, settle } from './tasks.ts';

const ABORT_WAIT_MS = 60_000;

/** The UUIDs of the guests that this executor has shut down for a roll, and not yet started. */
export type Resting = Set<string>;

export async function moveGuest(proxmox: Proxmox, task: MoveTask, attempt: TaskAttempt): Promise<void> {
  const { name, from, to } = task;
  let guest = await settled(proxmox, task, attempt.signal);
  let complaint: string | undefined;
  // It is elsewhere if an earlier executor has moved it, or HA has taken it along with another.
  if (guest.node === from.name) {
    if (task.kind === 'recover') throw new TaskFailed(`${name} is on ${from.name}. ${HA_RECOVERS}`);
    const whileRunning = guest.type === 'qemu' ? { online: 1, 'with-local-disks': 1 } : { restart: 1 };
    const body = { target: to.name, ...((await isRunning(proxmox, guest)) && whileRunning) };
    const isDone = async (): Promise<boolean> => (await serviceOf(proxmox, guest))?.node === to.name;
    attempt.say(`Migrating ${name} (${sidOf(guest)}) to ${to.name}.`);
    complaint = await carryOutOrder(proxmox, guest, { part: 'migrate', body, isDone }, attempt);
    guest = await settled(proxmox, task, attempt.signal);
  }
  const account = sentences(complaint, `${name} is on ${guest.node}.`);
  if (guest.node !== to.name) throw new TaskFailed(sentences(account, task.kind === 'recover' && HA_RECOVERS));
  attempt.say(account);
}

export async function stopGuest(
  proxmox: Proxmox,
  task: StopTask,
  resting: Resting,
  attempt: TaskAttempt,
): Promise<void> {
  const guest = await settled(proxmox, task, attempt.signal);
  if (guest.node !== task.from.name) throw new TaskFailed(`${task.name} has moved to ${guest.node}.`);
  if (await isRunning(proxmox, guest)) {
    if (task.isTemporary) resting.add(task.uuid);
    await power(proxmox, task, guest, attempt);
  }
  attempt.say(`${task.name} is stopped.`);
}

export async function startGuest(
  proxmox: Proxmox,
  task: StartTask,
  resting: Resting,
  attempt: TaskAttempt,
): Promise<void> {
  const guest = await settled(proxmox, task, attempt.signal);
  if (!(await isRunning(proxmox, guest))) {
    if (!resting.has(task.uuid) && !(await isDueToStart(proxmox, guest)))
      return attempt.say(`${task.name} stays stopped: Proxmox's recent tasks do not show that Berth shut it down.`);
    resting.add(task.uuid);
    await power(proxmox, task, guest, attempt);
  }
  resting.delete(task.uuid);
  attempt.say(`${task.name} is running.`);
}

/** For an executor that did not make the stop itself. */
async function isDueToStart(proxmox: Proxmox, guest: Guest): Promise<boolean> {
  const service = await serviceOf(proxmox, guest);
  // An earlier attempt has asked HA already, and HA has not managed it.
  if (service?.request_state === 'started') return true;
  // Under HA the request is Berth's, and the task that follows is root's.
  const kinds = service ? /^ha(start|stop)$/ : /start|stop|shutdown/;
  const last = (await jobsOn(proxmox, guest)).find(({ type, hasFailed }) => kinds.test(type) && !hasFailed);
  return last?.owner === proxmox.tokenId && !last.type.endsWith('start');
}

async function power(proxmox: Proxmox, task: StopTask | StartTask, guest: Guest, attempt: TaskAttempt): Promise<void> {
  const isStart = task.kind === 'start';
  // HA may start it on another node.
  const isDone = async (): Promise<boolean> => (await isRunning(proxmox, await find(proxmox, task))) === isStart;
  const order = { part: isStart ? 'status/start' : 'status/shutdown', body: {}, isDone };
  const complaint = await carryOutOrder(proxmox, guest, order, attempt);
  if (!(await isDone()))
    throw new TaskFailed(sentences(complaint, `${task.name} is still ${isStart ? 'stopped' : 'running'}.`));
}

/** Only Berth's own migration of a machine is cancelled. A container would be left stopped, and HA's tasks are root's. */
export async function abortTask(proxmox: Proxmox, task: Task): Promise<string | undefined> {
  const guest = await find(proxmox, task);
  const migration = (await jobsOn(proxmox, guest)).find(
    (job) => job.isRunning && job.type === 'qmigrate' && job.owner === proxmox.tokenId,
  );
  if (migration) {
    const signal = AbortSignal.timeout(ABORT_WAIT_MS);
    await proxmox
      .call('DELETE', jobPath(migration.upid))
      .then(() => settle(proxmox, guest, signal))
      .catch((error: unknown) => {
        if (!(error instanceof Refused || signal.aborted)) throw error;
      });
  }
  const goesOn = new Failure(`It timed out, and Proxmox is still at work on ${task.name}. The next run follows it.`);
  if (await isBusy(proxmox, guest)) throw goesOn;
  const after = await find(proxmox, task);
  if ('to' in task ? after.node === task.to.name : (await isRunning(proxmox, after)) === (task.kind === 'start'))
    return undefined;
  // The request may still be in HA's queue.
  if (await serviceOf(proxmox, guest)) throw goesOn;
  return sentences(migration && 'The move was cancelled.', `${task.name} is on ${after.node}.`);
}

/** The guest once nothing is changing it. An earlier executor's move may be under way. */
async function settled(proxmox: Proxmox, task: Task, signal: AbortSignal): Promise<Guest> {
  await settle(proxmox, await find(proxmox, task), signal);
  return find(proxmox, task);
}

async function find(proxmox: Proxmox, { uuid, name, from, kind }: Task): Promise<Guest> {
  const { isQuorate, isOnline } = await proxmox.membership();
  if (!isQuorate) throw new Failure('The node at PROXMOX_URL has no quorum.');
  // Another cluster has the same vmids.
  if (!isOnline.has(from.name)) throw new Failure(`The cluster at PROXMOX_URL has no node ${from.name}.`);
  const guest = (await proxmox.guests()).find((each) => uuid.endsWith(uuidEndOf(each)));
  if (!guest) throw new TaskFailed(`Proxmox has no guest ${name}, or the token may not see it.`);
  if (guest.name && guest.name !== name)
    throw new TaskFailed(`${sidOf(guest)} is now ${guest.name}, so it may be another guest. Sync, and plan again.`);
  if (!isOnline.get(guest.node))
    throw new TaskFailed(sentences(`${name} is on ${guest.node}, which is offline.`, kind !== 'start' && HA_RECOVERS));
  return guest;
}

/** From its node, since the cluster's list lags by ten seconds. */
async function isRunning(proxmox: Proxmox, guest: Guest): Promise<boolean> {
  return (await proxmox.get<{ status: string }>(pathOf(guest, 'status/current'))).status === 'running';
}

function sentences(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}
