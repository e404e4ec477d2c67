// What Nova knows and Placement does not, as a source's view. Nova writes its own providers and allocations.
import type { HostEntry, Labels, Rule, SourceConsumer } from '../../api/schemas.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { ALIAS_LABEL, MOVE_LABEL, termFor } from '../../support/labels.ts';
import type { Progress } from '../../support/progress.ts';
import { firstFew } from '../../support/text.ts';
import type { Reading } from '../connector.ts';
import { tenantLabels } from '../tenant-labels.ts';
import { traitsOf } from './flavor.ts';
import type { Nova, Server, ServerGroup, Service } from './nova.ts';

const ZONE = 'nova/zone';
/** On a server, with any value, it lifts the rule of its zone. */
const ANY_ZONE = 'berth/any-zone';
/** How the reason starts for a service that Berth has disabled. */
export const BERTHS_REASON = 'Berth: ';

const GROUP_RULES: Readonly<Record<string, Pick<Rule, 'kind' | 'strict'> | undefined>> = {
  'anti-affinity': { kind: 'apart' },
  'soft-anti-affinity': { kind: 'apart', strict: false },
  affinity: { kind: 'together' },
  'soft-affinity': { kind: 'together', strict: false },
};

export interface NovaSettings {
  readonly anyZone?: boolean;
}

export async function readNova(nova: Nova, settings: NovaSettings, progress: Progress): Promise<Reading> {
  const servers = await nova.servers((count) => progress(`Listing Nova's servers: ${count}`));
  progress("Listing Nova's hosts and server groups");
  const [hypervisors, services, groups] = await Promise.all([nova.hypervisors(), nova.services(), nova.serverGroups()]);
  const byHost = new Map(services.map((service) => [service.host, service]));
  const nodes = groupBy(hypervisors, ({ service }) => service.host);
  const hosts = hypervisors.flatMap(({ hypervisor_hostname: node, service: { host } }) => {
    const service = byHost.get(host);
    return service?.zone ? hostFrom(node, service, nodes.get(host)?.length === 1) : [];
  });
  const zones = new Map(hosts.map(({ name, labels }) => [name, labels[ZONE]]));
  const groupOf = new Map(groups.flatMap((group) => group.members.map((id) => [id, group] as const)));

  const skipped: string[] = [];
  // A server that moves between two pages is listed twice. One with no host, as when it is shelved, holds nothing.
  const consumers = [...new Map(servers.map((server) => [server.id, server])).values()].flatMap((server) => {
    const zone = zones.get(server['OS-EXT-SRV-ATTR:hypervisor_hostname'] ?? '');
    return zone ? consumerFrom(server, zone, groupOf.get(server.id), skipped) : [];
  });
  const unknown = services.filter(({ status }) => status === 'UNKNOWN').map(({ host }) => host);
  const incomplete = unknown.length > 0 ? [`A Nova cell is down: the state of ${firstFew(unknown)} is UNKNOWN.`] : [];
  const rules = [
    ...zoneRules(unique([...zones.values()].flatMap((zone) => zone ?? [])), settings),
    ...groupRules(groups),
  ];
  return { view: { incomplete, hosts, consumers, rules }, skipped };
}

/** The service of several nodes, as with Ironic, is no name for any one of them. */
function hostFrom(node: string, service: Service, isOnlyNode: boolean): HostEntry & { labels: Labels } {
  const labels = { [ZONE]: service.zone, ...(isOnlyNode && service.host !== node && { [ALIAS_LABEL]: service.host }) };
  return { name: node, labels, ...stateOf(service) };
}

/** Silence may be the network's, and a server that is evacuated while it still runs corrupts its disk. */
function stateOf(service: Service): Pick<HostEntry, 'state' | 'state_reason'> {
  if (service.forced_down) return { state: 'down', state_reason: 'It is forced down in Nova.' };
  if (service.state === 'down') return { state: 'cordoned', state_reason: 'Nova does not hear from it.' };
  if (service.status === 'enabled' || service.disabled_reason?.startsWith(BERTHS_REASON)) return {};
  return {
    state: 'cordoned',
    state_reason: `It is disabled in Nova${service.disabled_reason ? `: ${service.disabled_reason}` : '.'}`,
  };
}

function consumerFrom(server: Server, zone: string, group: ServerGroup | undefined, skipped: string[]): SourceConsumer {
  const { id, name, locked, flavor, metadata = {} } = server;
  const labels = {
    ...tenantLabels(Object.entries(metadata), ['nova/'], (why) => skipped.push(`${name || id}: ${why}.`)),
    [ZONE]: zone,
    ...(flavor.original_name && { 'nova/flavor': flavor.original_name }),
    ...(group && { [`nova/${ruleNameOf(group)}`]: group.id }),
    ...(locked && { [MOVE_LABEL]: 'never' }),
  };
  return {
    uuid: id,
    name: name?.replaceAll('\0', '').toWellFormed() || undefined,
    labels,
    request: { required: traitsOf(flavor) },
  };
}

/** Nova does not tell whether a server is pinned to its zone, so only a move within the zone is sure to pass. */
function zoneRules(zones: readonly string[], { anyZone }: NovaSettings): Rule[] {
  const ofZones = zones.toSorted().map((zone): Rule => {
    const term = termFor(ZONE, zone);
    return {
      name: `nova/zone/${zone}`.slice(0, 100).toWellFormed(),
      kind: 'locate',
      select: `${term}, !${ANY_ZONE}`,
      tiers: [term],
    };
  });
  return [{ name: 'nova/hosts', kind: 'locate', select: ZONE, tiers: [ZONE] }, ...(anyZone ? [] : ofZones)];
}

/** One rule serves all the groups of a policy, so a new group changes no rule. */
function groupRules(groups: readonly ServerGroup[]): Rule[] {
  const byName = groupBy(groups, ruleNameOf);
  return [...byName.keys()].toSorted().flatMap((name): Rule[] => {
    const group = byName.get(name)?.[0];
    const terms = group && GROUP_RULES[group.policy];
    const key = `nova/${name}`;
    return terms
      ? [
          {
            name: key,
            ...terms,
            select: key,
            per: key,
            ...(mostOnHost(group) > 1 && { max_per_place: mostOnHost(group) }),
          },
        ]
      : [];
  });
}

function ruleNameOf(group: ServerGroup): string {
  return mostOnHost(group) > 1 ? `${group.policy}-${mostOnHost(group)}` : group.policy;
}

/** A tenant chooses it, and each value takes a rule. A lower one is safe, so those past 16 are rounded down. */
function mostOnHost({ rules }: ServerGroup): number {
  const most = Math.min(Number(rules?.max_server_per_host ?? 1), 65_536);
  return most <= 16 ? most : 2 ** Math.floor(Math.log2(most));
}
