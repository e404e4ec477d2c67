// Creates and deletes machines. A machine is Berth's only if its label holds its host's UUID.
import type { StepHost } from '../../api/schemas.ts';
import { Failure } from '../../support/failure.ts';
import { type HostTask, type TaskAttempt, TaskFailed, until } from '../connector.ts';
import { LOOPBACK_HOST } from '../http.ts';
import { codesOf, type Compute, SLOWEST_LOOK_MS, verdictOn } from './compute.ts';
import {
  HOST_LABEL,
  type Instance,
  machineNameOf,
  type Place,
  PROJECT,
  PROJECT_ID,
  TEMPLATE,
  ZONE,
  ZONE_NAME,
} from './resources.ts';

const STARTING = new Set(['PENDING', 'PROVISIONING', 'STAGING']);

export async function startMachine(
  compute: Compute,
  host: StepHost,
  berthUrl: string,
  attempt: TaskAttempt,
): Promise<void> {
  const [place, name] = [placeOf(host), machineNameOf(host)];
  if ((await ownMachine(compute, host))?.status !== 'RUNNING') await insert(compute, host, berthUrl, attempt);
  const settled = async (): Promise<string | false> => {
    const { status = 'gone' } = (await ownMachine(compute, host)) ?? {};
    return !STARTING.has(status) && status;
  };
  const status = await until(attempt.signal, settled, SLOWEST_LOOK_MS);
  if (status !== 'RUNNING') throw new TaskFailed(`${name} was created, but is ${status}.`);
  attempt.say(`${name} is running in ${place.zone}.`);
}

/** A repeat with the same requestId gets the first one's operation, and with it that one's reason for failing. */
async function insert(compute: Compute, host: StepHost, berthUrl: string, { signal, say }: TaskAttempt): Promise<void> {
  const [place, name, path] = [placeOf(host), machineNameOf(host), host.labels[TEMPLATE]];
  const template = (await compute.templates(place)).find((each) => each.path === path);
  if (!template) throw new TaskFailed(`${place.project} no longer has ${path}.`);
  // What a request gives takes the place of the template's, so the template's own are given again.
  const { labels, metadata } = template.properties ?? {};
  const own = { 'berth-host-name': host.name, 'berth-host-uuid': host.uuid, 'berth-url': berthUrl };
  const items = [
    ...(metadata?.items ?? []).filter(({ key }) => !Object.hasOwn(own, key)),
    ...Object.entries(own).map(([key, value]) => ({ key, value })),
  ];
  const body = { name, labels: { ...labels, [HOST_LABEL]: host.uuid }, metadata: { items } };
  const query = new URLSearchParams({
    sourceInstanceTemplate: `projects/${place.project}/${path}`,
    requestId: host.uuid,
  });
  say(`Creating ${name} from ${template.name}.`);
  if (LOOPBACK_HOST.test(new URL(berthUrl).hostname)) say(`It cannot reach Berth at ${berthUrl}. Give --machine-url.`);
  const fault = await compute.change(place, `instances?${query.toString()}`, { method: 'POST', body }, signal);
  const isRepeat = fault && /ALREADY_?EXISTS/i.test(codesOf(fault)) && (await ownMachine(compute, host));
  if (fault && !isRepeat) throw verdictOn(fault);
}

export async function deleteMachine(compute: Compute, host: StepHost, { signal, say }: TaskAttempt): Promise<void> {
  const place = placeOf(host);
  const isGone = async (): Promise<boolean> => {
    // A stopped machine can be renamed.
    const machine =
      (await ownMachine(compute, host)) ?? (await compute.instances(place)).find((each) => isFor(host, each));
    if (!machine) return true;
    const fault = await compute.change(place, `instances/${machine.name}`, { method: 'DELETE' }, signal);
    // It is not ready while it is being created, or deleted by an earlier executor.
    if (fault && !/NOT_?(READY|FOUND)/i.test(codesOf(fault))) throw verdictOn(fault);
    return !(await compute.instance(place, machine.name));
  };
  await until(signal, isGone, SLOWEST_LOOK_MS);
  say(`${machineNameOf(host)} is gone.`);
}

/** Google cancels neither. A start that fails is followed by a stop, and a deletion by the next executor. */
export async function accountOf(compute: Compute, { kind, host }: HostTask): Promise<string | undefined> {
  const { status = 'not there' } = (await ownMachine(compute, host)) ?? {};
  if (status === (kind === 'start_host' ? 'RUNNING' : 'not there')) return undefined;
  if (kind === 'start_host') return `${machineNameOf(host)} is ${status}.`;
  throw new Failure(`It timed out, and ${machineNameOf(host)} is still ${status}. The next run follows it.`);
}

async function ownMachine(compute: Compute, host: StepHost): Promise<Instance | undefined> {
  const machine = await compute.instance(placeOf(host), machineNameOf(host));
  if (!machine || isFor(host, machine)) return machine;
  throw new TaskFailed(
    `The machine ${machine.name} lacks the label ${HOST_LABEL}=${host.uuid}, so Berth leaves it alone.`,
  );
}

function isFor({ uuid }: StepHost, { labels }: Instance): boolean {
  return labels?.[HOST_LABEL] === uuid;
}

/** People can change a host's labels, and these go into URLs. */
function placeOf({ name, labels }: StepHost): Place {
  const [project = '', zone = ''] = [labels[PROJECT], labels[ZONE]];
  if (PROJECT_ID.test(project) && ZONE_NAME.test(zone) && labels[TEMPLATE]) return { project, zone };
  throw new TaskFailed(`${name} lacks its template's labels ${PROJECT}, ${ZONE} and ${TEMPLATE}.`);
}
