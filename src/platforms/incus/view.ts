// An Incus cluster as a source's view. Incus keeps no count of capacity, so the view brings the allocations too.
import pLimit from 'p-limit';
import type { HostEntry, Rule, SourceConsumer } from '../../api/schemas.ts';
import { unique } from '../../support/collections.ts';
import { Failure } from '../../support/failure.ts';
import { LABEL_KEY, MOVE_LABEL, termFor } from '../../support/labels.ts';
import type { Progress } from '../../support/progress.ts';
import { compareText, excerpt } from '../../support/text.ts';
import { literalName, type Reading } from '../connector.ts';
import { tenantLabels } from '../tenant-labels.ts';
import { spareUuidOf, uuidOf, type Incus, type Instance, type Member, type Resources } from './incus.ts';
import { MACHINE_SIZE, sizeOf } from './limits.ts';
import { mustStay, OWN_KEYS } from './moves.ts';
import { positionOf } from './switches.ts';

const MEMBERS_AT_ONCE = 8;
const [CLUSTER, ARCHITECTURE, PINNED] = ['incus/cluster', 'incus/architecture', 'cpus'];

export interface IncusSettings {
  /** Without one, a host keeps the ratio that it has. */
  readonly cpuRatio?: number;
  readonly memoryRatio?: number;
  /** For a container with no limits. */
  readonly defaultCpus?: number;
  readonly defaultMemory?: number;
}

/** A member that answered. */
interface Home {
  readonly member: Member;
  readonly resources: Resources;
}

export async function readIncus(
  incus: Incus,
  source: string,
  settings: IncusSettings,
  progress: Progress,
): Promise<Reading> {
  progress("Listing Incus's members and instances");
  const [members, instances, isRestricted] = await Promise.all([
    incus.members(),
    incus.instances(),
    incus.isRestricted(),
  ]);
  if (isRestricted)
    throw new Failure('INCUS_CLIENT_CERT is restricted to some projects, so it cannot see what fills a member.');
  const homes = new Map<string, Home>();
  const inTurn = pLimit(MEMBERS_AT_ONCE);
  await Promise.all(
    members.map((member) =>
      inTurn(async () => {
        const resources = member.status === 'Offline' ? undefined : await incus.resources(member.server_name);
        if (resources) homes.set(member.server_name, { member, resources });
      }),
    ),
  );

  const skipped = members
    .filter(({ server_name: name }) => !homes.has(name))
    .map(({ server_name: name }) => `${name} does not answer, so its size and its instances stay as they were.`);
  const consumers = new Map<string, SourceConsumer>();
  const unread: { name: string; project_id: string }[] = [];
  // Of two instances with one UUID, the older keeps it.
  for (const instance of instances.toSorted(
    (a, b) => Date.parse(a.created_at) - Date.parse(b.created_at) || compareText(a.name, b.name),
  )) {
    const skip = (why: string): void => void skipped.push(`${instance.project}/${instance.name}: ${why}.`);
    const home = instance.config && homes.get(instance.location);
    if (!home) {
      unread.push({ name: instance.name, project_id: instance.project });
      continue;
    }
    const own = uuidOf(instance);
    const uuid = own && !consumers.has(own) ? own : spareUuidOf(instance);
    if (uuid !== own) skip(`it has no volatile.uuid of its own, so it counts as ${uuid}`);
    consumers.set(uuid, { uuid, ...consumerFrom(instance, home, source, settings, skip) });
  }
  const hosts = members.map((member) => hostFrom(member, homes.get(member.server_name)?.resources, source, settings));
  return { view: { hosts, consumers: [...consumers.values()], unread, rules: rulesFor(members, source) }, skipped };
}

function hostFrom(
  member: Member,
  resources: Resources | undefined,
  source: string,
  settings: IncusSettings,
): HostEntry {
  const groups = (member.groups ?? []).map((group) => `incus/group/${group}`).filter((key) => LABEL_KEY.test(key));
  return {
    name: literalName(member.server_name),
    labels: {
      [CLUSTER]: source,
      [ARCHITECTURE]: member.architecture,
      'incus/failure-domain': member.failure_domain,
      ...Object.fromEntries(groups.map((key) => [key, 'true'])),
    },
    inventories: resources && {
      VCPU: { total: resources.cpu.total, allocation_ratio: settings.cpuRatio },
      MEMORY_MB: { total: Math.floor(resources.memory.total / 1024 ** 2), allocation_ratio: settings.memoryRatio },
    },
    ...stateOf(member),
  };
}

/** Never `down`: Incus does not fence a member that is offline, so its instances may be running. */
function stateOf(member: Member): Pick<HostEntry, 'state' | 'state_reason'> {
  if (member.status !== 'Online') return { state: 'cordoned', state_reason: `It is ${member.status} in Incus.` };
  return positionOf(member) === 'off'
    ? { state: 'cordoned', state_reason: 'It has scheduler.instance=manual in Incus.' }
    : {};
}

function consumerFrom(
  instance: Instance,
  { member, resources }: Home,
  source: string,
  { defaultCpus = 1, defaultMemory = 1024 }: IncusSettings,
  skip: (why: string) => void,
): Omit<SourceConsumer, 'uuid'> {
  const { name, project, type, expanded_config: config = {} } = instance;
  const defaults = type === 'container' ? { cpus: defaultCpus, memoryMb: defaultMemory } : MACHINE_SIZE;
  const { cpus, memoryMb, pinned } = sizeOf(config, resources.memory.total, defaults);
  for (const key of [!cpus && 'limits.cpu', !memoryMb && 'limits.memory'])
    if (key) skip(`${key}=${excerpt(config[key] ?? '')} is no size, so the default counts`);
  const written = Object.entries(config).flatMap(([key, value = '']) =>
    key.startsWith('user.') && !key.startsWith(OWN_KEYS) ? [[key.slice('user.'.length), value] as const] : [],
  );
  return {
    name,
    project_id: project,
    host: member.server_name,
    resources: { VCPU: cpus ?? defaults.cpus, MEMORY_MB: memoryMb ?? defaults.memoryMb },
    labels: {
      ...tenantLabels(written, ['incus/', PINNED], skip),
      [CLUSTER]: source,
      [ARCHITECTURE]: member.architecture,
      'incus/type': type,
      ...(pinned && pinned.length <= 1024 && { [PINNED]: pinned }),
      ...(mustStay(instance) && { [MOVE_LABEL]: 'never' }),
    },
  };
}

/** An instance can run only in its own cluster, on a member like the one that it is on. */
function rulesFor(members: readonly Member[], source: string): Rule[] {
  return unique(members.map(({ architecture }) => architecture))
    .toSorted()
    .map((architecture) => {
      const alike = `${termFor(CLUSTER, source)}, ${termFor(ARCHITECTURE, architecture)}`;
      return { name: `incus/${architecture}`, kind: 'locate', select: alike, tiers: [alike] };
    });
}
