// Asks Proxmox to do something to a guest, and follows that to its end: through Proxmox's tasks, and HA's queue.
import { Failure } from '../../support/failure.ts';
import { until, type TaskAttempt } from '../connector.ts';
import { oneLine, pathOf, Refused, servicesIn, sidOf, type Guest, type HaEntry, type Proxmox } from './proxmox.ts';

/** Not a console or a backup, which may be open for hours. */
const FOLLOWED = /^(qmigrate|(vz|ha)migrate|(qm|vz|ha)(start|stop|shutdown))$/;
const HA_AT_WORK = /^(migrate|relocate|request_)/;
/** HA reads its queue every ten seconds, and an idle node's agent can take a minute to wake. */
const HA_PICK_UP_MS = 120_000;
const SUCCESS = /^(OK|WARNINGS)/;
const MAX_LOG_LINES = 5000;

/** What Proxmox calls a task. */
export interface Job {
  readonly upid: string;
  readonly node: string;
  readonly type: string;
  readonly vmid: number;
  readonly owner: string;
  readonly startedAt: number;
  readonly isRunning: boolean;
  readonly hasFailed: boolean;
}

export interface Order {
  /** Under the guest's path. */
  readonly part: string;
  readonly body: object;
  readonly isDone: () => Promise<boolean>;
}

/** Newest first. A UPID is UPID:node:pid:pstart:starttime:type:id:user:. */
export async function recentJobs(proxmox: Proxmox): Promise<Job[]> {
  return (await proxmox.get<{ upid: string; endtime?: number; status?: string }[]>('/cluster/tasks'))
    .map(({ upid, endtime, status = '' }): Job => {
      const [, node = '', , , started = '', type = '', id, owner = ''] = upid.split(':');
      const fate = { isRunning: !endtime, hasFailed: Boolean(endtime) && !SUCCESS.test(status) };
      return { upid, node, type, vmid: Number(id), owner, startedAt: parseInt(started, 16), ...fate };
    })
    .filter(({ type }) => FOLLOWED.test(type))
    .toSorted((a, b) => b.startedAt - a.startedAt);
}

export async function jobsOn(proxmox: Proxmox, guest: Guest): Promise<Job[]> {
  return (await recentJobs(proxmox)).filter(({ vmid }) => vmid === guest.vmid);
}

export function jobPath(upid: string): string {
  return `/nodes/${encodeURIComponent(upid.split(':')[1] ?? '')}/tasks/${encodeURIComponent(upid)}`;
}

export async function serviceOf(proxmox: Proxmox, guest: Guest): Promise<HaEntry | undefined> {
  return servicesIn(await proxmox.haStatus()).get(sidOf(guest));
}

/** A task of a node that has died is listed as running for good, and HA waits for that node too. */
export async function isBusy(proxmox: Proxmox, guest: Guest): Promise<boolean> {
  const service = await serviceOf(proxmox, guest);
  const nodes = (await jobsOn(proxmox, guest)).filter(({ isRunning }) => isRunning).map(({ node }) => node);
  if (service && HA_AT_WORK.test(service.crm_state ?? '')) nodes.push(service.node);
  if (nodes.length === 0) return false;
  const { isOnline } = await proxmox.membership();
  return nodes.some((node) => isOnline.get(node));
}

export async function settle(proxmox: Proxmox, guest: Guest, signal: AbortSignal): Promise<void> {
  await until(signal, async () => !(await isBusy(proxmox, guest)));
}

/** It gives Proxmox's complaint, if there is one. Whether the order took effect is for the caller to see. */
export async function carryOutOrder(
  proxmox: Proxmox,
  guest: Guest,
  order: Order,
  { signal, say }: TaskAttempt,
): Promise<string | undefined> {
  const known = new Set((await jobsOn(proxmox, guest)).map(({ upid }) => upid));
  const newJobs = async (): Promise<Job[]> => (await jobsOn(proxmox, guest)).filter(({ upid }) => !known.has(upid));
  let upid: string | undefined;
  try {
    upid = await proxmox.call<string>('POST', pathOf(guest, order.part), order.body);
  } catch (error) {
    if (error instanceof Refused && [400, 403, 500].includes(error.status)) return error.message;
    // Only the answer may have been lost. If no task shows, nobody knows, and the step is left for the next run.
    if (error instanceof Failure) upid = (await newJobs()).find(({ owner }) => owner === proxmox.tokenId)?.upid;
    if (!upid) throw error;
  }
  say(`Following ${upid}`);
  known.add(upid);
  const complaint = await follow(proxmox, upid, signal);
  if (complaint || !upid.split(':')[5]?.startsWith('ha')) return complaint;

  say('HA has queued it.');
  const endMs = performance.now() + HA_PICK_UP_MS;
  const hasBegun = async (): Promise<boolean> => (await newJobs()).length > 0 || (await order.isDone());
  await until(signal, async () => (await hasBegun()) || performance.now() > endMs);
  await settle(proxmox, guest, signal);
  // A migration has a start on the other node inside it. The oldest failure is the whole one's.
  const jobs = await newJobs();
  const failed = jobs.findLast(({ hasFailed }) => hasFailed);
  if (failed) return follow(proxmox, failed.upid, signal);
  const wasIgnored = jobs.length === 0 && !(await order.isDone());
  return wasIgnored ? 'HA did not act on the request. "ha-manager status" may say why.' : undefined;
}

async function follow(proxmox: Proxmox, upid: string, signal: AbortSignal): Promise<string | undefined> {
  const { exitstatus: outcome = 'unknown' } = await until(signal, async () => {
    const seen = await proxmox.get<{ status: string; exitstatus?: string }>(`${jobPath(upid)}/status`);
    return seen.status === 'stopped' && seen;
  });
  if (SUCCESS.test(outcome)) return undefined;
  // The outcome is often no more than "migration aborted".
  const log = await proxmox.get<{ t: string }[]>(`${jobPath(upid)}/log?limit=${MAX_LOG_LINES}`);
  const cause = log.map(({ t: line }) => /(?<!TASK )ERROR: (.+)|^(cannot migrate .+)/.exec(line)).find(Boolean);
  return `Proxmox failed: ${oneLine(cause?.[1] ?? cause?.[2] ?? outcome)}.`;
}
