// One zone as a source's view: the templates that it offers, and what has become of the machines that Berth started.
import pLimit from 'p-limit';
import type { Host, HostEntry } from '../../api/schemas.ts';
import { Failure } from '../../support/failure.ts';
import { SOURCE_LABEL } from '../../support/labels.ts';
import { literalName, type Reading, type Survey } from '../connector.ts';
import type { Compute } from './compute.ts';
import { HOST_LABEL, type Instance, isSpot, machineNameOf, type Place, PROJECT, ZONE } from './resources.ts';
import { type GceSettings, readTemplates } from './templates.ts';

const MACHINES_AT_ONCE = 8;
const OFF = new Set(['STOPPED', 'SUSPENDED', 'TERMINATED']);

export async function readGce(
  compute: Compute,
  settings: GceSettings,
  { source, hosts, progress }: Survey,
): Promise<Reading> {
  const place = { project: settings.project!, zone: settings.zone! };
  const skipped: string[] = [];
  progress('Listing instance templates and machines');
  // Hosts come first. The machine of one that has started by now is then in the list, unless it is gone.
  const known = await hosts(SOURCE_LABEL);
  const own = known.filter(({ labels }) => labels[SOURCE_LABEL] === source);
  refuseOtherPlace(own, place, source);
  const [templates, machines] = await Promise.all([
    readTemplates(compute, place, source, settings, (why) => skipped.push(why)),
    compute.instances(place),
  ]);
  const byHost = new Map(
    machines.flatMap((each) => (each.labels?.[HOST_LABEL] ? [[each.labels[HOST_LABEL], each]] : [])),
  );
  const entryFor = async (host: Host): Promise<HostEntry> => {
    // Pages can miss a machine while others come and go, so its absence is asked about.
    const machine = byHost.get(host.uuid) ?? (await compute.instance(place, machineNameOf(host)));
    return { name: literalName(host.name), ...stateOf(machine) };
  };
  const inTurn = pLimit(MACHINES_AT_ONCE);
  const started = own.filter(({ state }) => state !== 'provisioning');
  const entries = await Promise.all(started.map((host) => inTurn(entryFor, host)));

  for (const { uuid } of known) byHost.delete(uuid);
  // Its host may be newer than the first list.
  if (byHost.size > 0) for (const { uuid } of await hosts(SOURCE_LABEL)) byHost.delete(uuid);
  const strays = [...byHost].map(
    ([uuid, { name, status }]) =>
      `The machine ${name} (${status}) was made for the host ${uuid}, which Berth does not have. It is left as it is.`,
  );
  return { view: { hosts: entries, consumers: [], templates }, skipped: [...strays, ...skipped] };
}

/** All its machines would seem to be gone. */
function refuseOtherPlace(hosts: readonly Host[], { project, zone }: Place, source: string): void {
  const { labels } = hosts.find((host) => host.labels[PROJECT] !== project || host.labels[ZONE] !== zone) ?? {};
  if (labels)
    throw new Failure(
      `The source ${source} has hosts in ${labels[ZONE]} of ${labels[PROJECT]}. Give each zone its own --name.`,
    );
}

/** One that is on its way up or down may still be running something. */
function stateOf(machine: Instance | undefined): Pick<HostEntry, 'state' | 'state_reason'> {
  if (!machine) return { state: 'down', state_reason: 'Its machine is gone from Compute Engine.' };
  if (machine.status === 'RUNNING') return {};
  if (!OFF.has(machine.status)) return { state: 'cordoned', state_reason: `Its machine is ${machine.status}.` };
  const cause = isSpot(machine) && machine.status === 'TERMINATED' ? ' It was preempted, or somebody stopped it.' : '';
  return { state: 'down', state_reason: `Its machine is ${machine.status}.${cause}` };
}
