// A Proxmox cluster as a source's view. Proxmox keeps no count of capacity, so the view brings the allocations too.
import type { HostEntry, Labels, SourceConsumer } from '../../api/schemas.ts';
import { MOVE_LABEL, MOVE_REASON_LABEL, termFor } from '../../support/labels.ts';
import { compareText, firstFew } from '../../support/text.ts';
import type { Reading, Survey } from '../connector.ts';
import { tenantLabels } from '../tenant-labels.ts';
import type { Mobility, MobilityReader } from './mobility.ts';
import { HA_RECOVERS, servicesIn, sidOf, uuidOf } from './proxmox.ts';
import type { Guest, HaEntry, Node, Proxmox } from './proxmox.ts';
import { blindSpots, type Permissions } from './rights.ts';
import { CLUSTER, clusterRule, haRules, ID, listIn, needRules, NEEDS, type Cluster, type HaRule } from './rules.ts';
import { recentJobs } from './tasks.ts';

const MEBIBYTE = 1024 ** 2;
const NO_POOL = 'default';
/** A consumer must hold something. Left out, a stopped guest would lose its labels, and a drain would leave it behind. */
const NEXT_TO_NOTHING = { MEMORY_MB: 1 };
const NO_QUORUM = 'The node at PROXMOX_URL has no quorum, so nothing that it says of the cluster was taken in.';

export interface ProxmoxSettings {
  /** Without one, a host keeps the ratio that it has. */
  readonly cpuRatio?: number;
  readonly memoryRatio?: number;
  readonly stoppedGuests?: 'hold' | 'free';
}

export async function readProxmox(
  proxmox: Proxmox,
  reader: MobilityReader,
  settings: ProxmoxSettings,
  { source, progress, consumers: inLedger }: Survey,
): Promise<Reading> {
  progress("Listing Proxmox's nodes and guests");
  const { isQuorate, isOnline } = await proxmox.membership();
  // A minority would call the healthy nodes offline.
  if (!isQuorate) return { view: { hosts: [], consumers: [], incomplete: [NO_QUORUM] }, skipped: [] };
  const [nodes, listed, ha, rules, permissions] = await Promise.all([
    proxmox.nodes(),
    proxmox.guests(),
    proxmox.haStatus(),
    proxmox.get<HaRule[]>('/cluster/ha/rules'),
    proxmox.get<Permissions>('/access/permissions'),
  ]);
  const names = nodes.map(({ node }) => node).toSorted();
  const available = new Set(names.filter((name) => isOnline.get(name) && !isInMaintenance(name, ha)));
  const cluster: Cluster = { source, nodes: names, available, services: servicesIn(ha) };
  const sized = new Set(nodes.filter((each) => isOnline.get(each.node) && hasSize(each)).map(({ node }) => node));
  const guests = listed.filter(({ template }) => !template).toSorted((a, b) => a.vmid - b.vmid);
  const moving = await migratingAmong(proxmox, guests);
  const readable = guests.filter((guest) => sized.has(guest.node) && hasSize(guest) && !moving.has(guest));
  const { mobilities, forbidden } = await reader.read(readable, progress);

  const skipped: string[] = [];
  const skip = (line: string): void => void skipped.push(line);
  const consumers = guests.flatMap((guest) => {
    const mobility = mobilities.get(guest);
    return mobility ? consumerFrom(guest, mobility, source, settings, skip) : [];
  });
  const unread = guests.filter((guest) => !mobilities.has(guest));
  const silent = unread.filter((guest) => !moving.has(guest));
  skipped.push(...gapsIn(silent, forbidden, permissions));
  const known = (await inLedger(termFor(CLUSTER, source))).flatMap(({ labels }) => labels[ID] ?? []);
  const view = {
    hosts: nodes.map((node) => hostFrom(node, Boolean(isOnline.get(node.node)), cluster, settings)),
    consumers,
    unread: unread.map((guest) => ({ uuid: uuidOf(source, guest), ...titleOf(guest) })),
    rules: [clusterRule(cluster), ...haRules(rules, cluster, skip), ...needRules(mobilities.values(), cluster)],
    incomplete: await blindSpots(proxmox, permissions, listed, [...known, ...cluster.services.keys()]),
  };
  return { view, skipped };
}

const hasSize = ({ maxcpu, maxmem }: Node | Guest): boolean => Boolean(maxcpu && maxmem);
const some = (guests: readonly Guest[]): string => firstFew(guests.map(sidOf).toSorted(compareText));

/** Their lock is no obstacle: as a label it would outlast the move, and block the next batch of a roll. */
async function migratingAmong(proxmox: Proxmox, guests: readonly Guest[]): Promise<Set<Guest>> {
  const locked = guests.filter(({ lock }) => lock === 'migrate');
  const running = locked.length > 0 ? (await recentJobs(proxmox)).filter(({ isRunning }) => isRunning) : [];
  return new Set(locked.filter((guest) => running.some(({ vmid }) => vmid === guest.vmid)));
}

function gapsIn(silent: readonly Guest[], forbidden: readonly Guest[], permissions: Permissions): string[] {
  return [
    silent.length > 0 && `Proxmox has no news of ${some(silent)}, so they stay as they were.`,
    forbidden.length > 0 &&
      `The token lacks VM.Migrate on ${some(forbidden)}, so their devices and storage were not looked at.`,
    !permissions['/pool']?.['Pool.Audit'] &&
      `The token lacks Pool.Audit on /pool, so a guest whose pool is hidden is in the project ${NO_POOL}.`,
  ].filter((line) => line !== false);
}

function isInMaintenance(name: string, ha: readonly HaEntry[]): boolean {
  return ha.some(({ type, node, status }) => type === 'lrm' && node === name && status.includes('(maintenance mode'));
}

/** Never `down`: a node that has left the cluster may still run its guests. */
function hostFrom(row: Node, isOnline: boolean, cluster: Cluster, settings: ProxmoxSettings): HostEntry {
  const { node: name, maxcpu = 0, maxmem = 0 } = row;
  const inventories = {
    VCPU: { total: maxcpu, allocation_ratio: settings.cpuRatio },
    MEMORY_MB: { total: Math.floor(maxmem / MEBIBYTE), allocation_ratio: settings.memoryRatio },
  };
  const why = isOnline ? "It is in HA's maintenance mode in Proxmox." : 'It is offline in Proxmox.';
  return {
    name,
    labels: { [CLUSTER]: cluster.source, ...(!isOnline && immovable(`${name} is offline. ${HA_RECOVERS}`)) },
    ...(hasSize(row) && { inventories }),
    ...(!cluster.available.has(name) && { state: 'cordoned', state_reason: why }),
  };
}

function consumerFrom(
  guest: Guest,
  { obstacle, lacks }: Mobility,
  source: string,
  { stoppedGuests }: ProxmoxSettings,
  skip: (line: string) => void,
): SourceConsumer {
  const { node, type, status, maxcpu = 0, maxmem = 0 } = guest;
  const tags = listIn(guest.tags).map((tag) => [`tag/${tag}`, 'true'] as const);
  // A container's cpulimit may be a fraction.
  const size = { VCPU: Math.ceil(maxcpu), MEMORY_MB: Math.ceil(maxmem / MEBIBYTE) };
  return {
    uuid: uuidOf(source, guest),
    ...titleOf(guest),
    host: node,
    resources: stoppedGuests === 'free' && status === 'stopped' ? NEXT_TO_NOTHING : size,
    // The tags come last, so that they are the ones for which there is no room.
    labels: {
      [CLUSTER]: source,
      [ID]: sidOf(guest),
      'proxmox/type': type,
      ...(obstacle && immovable(obstacle)),
      ...Object.fromEntries(lacks.map(({ need }) => [NEEDS + need, 'true'])),
      ...tenantLabels(tags, [], (why) => skip(`${sidOf(guest)}: ${why}.`)),
    },
  };
}

function titleOf(guest: Guest): { name: string; project_id: string } {
  return { name: guest.name || sidOf(guest), project_id: guest.pool ?? NO_POOL };
}

function immovable(reason: string): Labels {
  return { [MOVE_LABEL]: 'never', [MOVE_REASON_LABEL]: reason };
}
