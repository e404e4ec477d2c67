// Where Proxmox lets a guest be, as Berth's rules: so a plan proposes no move that Proxmox would refuse, or HA undo.
import { createHash } from 'node:crypto';
import type { Rule } from '../../api/schemas.ts';
import { groupBy } from '../../support/collections.ts';
import { termFor } from '../../support/labels.ts';
import type { Mobility } from './mobility.ts';
import type { Flag, HaEntry } from './proxmox.ts';

export const [CLUSTER, ID, NEEDS] = ['proxmox/cluster', 'proxmox/id', 'proxmox/needs/'];
const MAX_TIERS = 32;
const MAX_NAME_CHARACTERS = 100;

export interface HaRule {
  readonly rule: string;
  readonly type: string;
  readonly resources?: string;
  /** `name[:priority],…` */
  readonly nodes?: string;
  readonly strict?: Flag;
  readonly affinity?: 'positive' | 'negative';
  readonly disable?: Flag;
  /** HA does not apply a rule that conflicts with another. */
  readonly errors?: object;
}

export interface Cluster {
  readonly source: string;
  readonly nodes: readonly string[];
  /** Those that HA would use: online, and not in maintenance. */
  readonly available: ReadonlySet<string>;
  readonly services: ReadonlyMap<string, HaEntry>;
}

export function clusterRule({ source }: Cluster): Rule {
  const own = termFor(CLUSTER, source);
  return { name: 'proxmox/cluster', kind: 'locate', select: own, tiers: [own] };
}

/** One for each storage or mapped device that some node lacks. */
export function needRules(mobilities: Iterable<Mobility>, { source, nodes }: Cluster): Rule[] {
  const lacks = [...mobilities].flatMap((mobility) => mobility.lacks);
  const byNeed = groupBy(lacks, ({ need }) => need);
  return [...byNeed.keys()].toSorted().map((need) => {
    const lacking = nodes.filter((name) => byNeed.get(need)?.some(({ node }) => node === name));
    const tier = [termFor(CLUSTER, source), ...lacking.map((name) => termFor('@name', name).replace('=', '!='))];
    const select = `${termFor(CLUSTER, source)}, ${NEEDS}${need}`;
    return { name: ruleName(`proxmox/${need}`), kind: 'locate', select, tiers: [tier.join(', ')] };
  });
}

export function haRules(rules: readonly HaRule[], cluster: Cluster, skip: (line: string) => void): Rule[] {
  return rules.flatMap((rule): Rule[] => {
    const members = listIn(rule.resources).filter((sid) => cluster.services.has(sid));
    if (rule.disable || members.length === 0) return [];
    const common = { name: ruleName(`ha/${rule.rule}`), select: selectorOf(members, cluster) };
    if (Object.keys(rule.errors ?? {}).length > 0)
      skip(`The HA rule ${rule.rule} is left out: HA finds it in conflict.`);
    else if (rule.type === 'resource-affinity')
      return [{ ...common, kind: rule.affinity === 'positive' ? 'together' : 'apart' }];
    else if (rule.type === 'node-affinity') {
      const groups = priorityGroups(rule, cluster);
      if (groups.length === 0) return [];
      const tiers = [...groups.slice(0, MAX_TIERS - 1), groups.slice(MAX_TIERS - 1).flat()]
        .filter(({ length }) => length > 0)
        .map((names) => termFor('@name', ...names));
      const locate: Rule = { ...common, kind: 'locate', tiers, strict: Boolean(rule.strict) };
      return [locate, ...failbackRule(rule, members, groups, cluster)];
    } else skip(`The HA rule ${rule.rule} is left out: Berth does not know the type ${rule.type}.`);
    return [];
  });
}

/**
 * With failback, HA returns a guest to the best nodes that it can use, and it does not know of Berth's cordons. So
 * `overflow: false` would not do: that opens the next tier as soon as a drain cordons the first.
 */
function failbackRule(rule: HaRule, members: readonly string[], groups: string[][], cluster: Cluster): Rule[] {
  const returning = members.filter((sid) => cluster.services.get(sid)?.failback !== 0);
  const best = groups.find((names) => names.some((name) => cluster.available.has(name)));
  if (!best || returning.length === 0 || (rule.strict && groups.length === 1)) return [];
  const [name, select] = [ruleName(`ha/${rule.rule}/failback`), selectorOf(returning, cluster)];
  return [{ name, kind: 'locate', select, tiers: [termFor('@name', ...best)] }];
}

/** The highest first. */
function priorityGroups({ nodes, affinity }: HaRule, cluster: Cluster): string[][] {
  const listed = listIn(nodes)
    .map((entry) => entry.split(':'))
    .map(([name = '', priority = '0']) => ({ name, priority: Number(priority) }));
  if (affinity === 'negative') {
    const others = cluster.nodes.filter((node) => !listed.some(({ name }) => name === node));
    return others.length > 0 ? [others] : [];
  }
  const ranked = listed.toSorted((a, b) => b.priority - a.priority);
  return [...groupBy(ranked, ({ priority }) => priority).values()].map((group) => group.map(({ name }) => name));
}

/** Sorted, since Proxmox's order can differ from one answer to the next. */
export function listIn(text: string = ''): string[] {
  return [...new Set(text.split(/[;,\s]+/).filter(Boolean))].toSorted();
}

function selectorOf(sids: readonly string[], { source }: Cluster): string {
  return `${termFor(CLUSTER, source)}, ${termFor(ID, ...sids)}`;
}

function ruleName(name: string): string {
  if (name.length <= MAX_NAME_CHARACTERS) return name;
  return `${name.slice(0, MAX_NAME_CHARACTERS - 9)}-${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}
