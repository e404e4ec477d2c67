// Moves, stops and starts servers. Nova's answer to an action says nothing of its result, so each is followed to its end.
import { isDeepStrictEqual } from 'node:util';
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
import { hasPassthrough } from './flavor.ts';
import { MIGRATION_OVER, type Hypervisor, type Migration, type Nova, type Server } from './nova.ts';

const ABORT_WAIT_MS = 30_000;
/** The metadata key of a server that a roll has stopped. */
const RESTART = 'berth_restart';
/** Nova's words for a server that can only move cold, as with a vTPM, SEV or an accelerator. */
const NOT_LIVE = /not (currently )?supported|forbidden with/i;

interface Sight {
  readonly server: Server;
  /** Its newest. */
  readonly migration: Migration | undefined;
}

const nodeOf = (server: Server): string | null | undefined => server['OS-EXT-SRV-ATTR:hypervisor_hostname'];
const isUnderWay = (migration: Migration | undefined): migration is Migration =>
  migration !== undefined && !MIGRATION_OVER.has(migration.status) && migration.status !== 'finished';

export async function moveServer(nova: Nova, task: MoveTask, attempt: TaskAttempt): Promise<void> {
  const { name, from, to } = task;
  const target = await nova.hypervisor(to.uuid);
  if (!target) throw new TaskFailed(`Nova has no hypervisor ${to.name}.`);
  // An earlier executor's move may be under way. An old record that never ended is no reason to wait, nor is a dead host.
  const before = await settled(nova, task, attempt, ({ server, migration }) =>
    isUnderWay(migration) && (migration.migration_type === 'evacuation' || task.kind === 'move')
      ? Boolean(server['OS-EXT-STS:task_state']) ||
        (nodeOf(server) === migration.dest_node && migration.dest_node !== from.name)
      : task.kind === 'move' && Boolean(server['OS-EXT-STS:task_state']),
  );
  const node = nodeOf(before.server);
  if (node === target.hypervisor_hostname) return arrive(nova, task, attempt, before);
  if (node !== from.name)
    return attempt.say(`${name} is ${node ? `on ${node}` : before.server.status}, so it needs no move.`);

  const request = await begin(nova, task, before.server, target, attempt);
  const isNew = (migration: Migration | undefined): boolean => migration?.id !== before.migration?.id;
  // The server loses its task state before its migration ends.
  const after = await settled(
    nova,
    task,
    attempt,
    ({ server, migration }) => Boolean(server['OS-EXT-STS:task_state']) || (isNew(migration) && isUnderWay(migration)),
  );
  if (nodeOf(after.server) === target.hypervisor_hostname && after.server.status !== 'ERROR')
    return arrive(nova, task, attempt, after);
  const reason = (request && (await nova.reasonFor(task.uuid, request))) || after.server.fault?.message;
  const ending = isNew(after.migration)
    ? `Nova's ${after.migration?.migration_type} ended as ${after.migration?.status}`
    : 'Nova made no migration';
  throw new TaskFailed(
    `${ending}, and ${name} is ${after.server.status} on ${nodeOf(after.server)}.${reason ? ` ${reason}` : ''}`,
  );
}

/** A live migration that fails is not tried cold: nobody has agreed to that downtime. */
async function begin(
  nova: Nova,
  task: MoveTask,
  server: Server,
  target: Hypervisor,
  { say }: TaskAttempt,
): Promise<string | undefined> {
  const { host } = target.service;
  const act = async (how: string, body: object): Promise<string | undefined> => {
    const request = await nova.change('POST', `/servers/${task.uuid}/action`, body);
    say(`${how} ${task.name} to ${host} (${request}).`);
    return request;
  };
  const cold = (): Promise<string | undefined> => act('Cold-migrating', { migrate: { host } });
  if (task.kind === 'recover') return act('Evacuating', { evacuate: { host } });
  if (server.status === 'SHUTOFF' || hasPassthrough(server.flavor)) return cold();
  return act('Live-migrating', { 'os-migrateLive': { host, block_migration: 'auto' } }).catch((error: unknown) => {
    if (!(error instanceof TaskFailed && NOT_LIVE.test(error.message))) throw error;
    say(error.message);
    return cold();
  });
}

/** A cold migration holds its source until it is confirmed. A resize is its owner's to confirm. */
async function arrive(nova: Nova, task: MoveTask, attempt: TaskAttempt, { server, migration }: Sight): Promise<void> {
  if (server.status === 'ERROR')
    throw new TaskFailed(`${task.name} is ERROR on ${task.to.name}. ${server.fault?.message ?? ''}`.trim());
  if (server.status === 'VERIFY_RESIZE' && migration?.migration_type === 'migration') {
    await nova.change('POST', `/servers/${task.uuid}/action`, { confirmResize: null });
    const confirmed = await settled(
      nova,
      task,
      attempt,
      (sight) => !MIGRATION_OVER.has(sight.migration?.status ?? 'done'),
    );
    if (confirmed.migration?.status !== 'confirmed')
      throw new TaskFailed(`Nova could not confirm the migration of ${task.name}.`);
  }
  attempt.say(`${task.name} is on ${task.to.name}.`);
}

export async function stopServer(nova: Nova, task: StopTask, attempt: TaskAttempt): Promise<void> {
  if ((await idle(nova, task, attempt)).status !== 'SHUTOFF') {
    if (task.isTemporary)
      await nova.change('POST', `/servers/${task.uuid}/metadata`, { metadata: { [RESTART]: 'true' } });
    await nova.change('POST', `/servers/${task.uuid}/action`, { 'os-stop': null });
  }
  const { status } = await idle(nova, task, attempt);
  if (status !== 'SHUTOFF') throw new TaskFailed(`${task.name} is still ${status}.`);
  attempt.say(`${task.name} is stopped.`);
}

export async function startServer(nova: Nova, task: StartTask, attempt: TaskAttempt): Promise<void> {
  const before = await idle(nova, task, attempt);
  if (!before.metadata?.[RESTART]) return attempt.say(`${task.name} is ${before.status}, as it was before.`);
  if (before.status === 'SHUTOFF') await nova.change('POST', `/servers/${task.uuid}/action`, { 'os-start': null });
  const { status } = await idle(nova, task, attempt);
  if (status !== 'ACTIVE') throw new TaskFailed(`${task.name} is ${status}.`);
  await nova.change('DELETE', `/servers/${task.uuid}/metadata/${RESTART}`);
  attempt.say(`${task.name} is running.`);
}

async function idle(nova: Nova, task: Task, attempt: TaskAttempt): Promise<Server> {
  return (await settled(nova, task, attempt, ({ server }) => Boolean(server['OS-EXT-STS:task_state']))).server;
}

export async function abortMove(nova: Nova, task: Task): Promise<string | undefined> {
  const migration = await nova.latestMigration(task.uuid);
  if (!('to' in task) || !migration || MIGRATION_OVER.has(migration.status)) return 'Nova had no migration to abort.';
  if (migration.migration_type !== 'live-migration')
    throw new Failure(`It timed out, and Nova cannot abort its ${migration.migration_type}. The next run follows it.`);
  await nova.change('DELETE', `/servers/${task.uuid}/migrations/${migration.id}`);
  const endMs = performance.now() + ABORT_WAIT_MS;
  const waiting = { signal: new AbortController().signal };
  const { server, migration: last } = await settled(
    nova,
    task,
    waiting,
    (sight) => isUnderWay(sight.migration) && performance.now() < endMs,
  );
  if (last?.status === 'completed') return undefined;
  return `Its live migration was aborted, and is ${last?.status}. ${task.name} is ${server.status} on ${nodeOf(server)}.`;
}

function settled(
  nova: Nova,
  { uuid, name }: Task,
  { signal }: Pick<TaskAttempt, 'signal'>,
  isBusy: (sight: Sight) => boolean,
): Promise<Sight> {
  return until(signal, async () => {
    const migration = await nova.latestMigration(uuid);
    const server = await nova.server(uuid);
    if (!server) throw new TaskFailed(`Nova has no server ${name}.`);
    if (isBusy({ server, migration })) return undefined;
    // The two reads are of one moment only if the migration has not changed around the second.
    return isDeepStrictEqual(await nova.latestMigration(uuid), migration) && { server, migration };
  });
}
