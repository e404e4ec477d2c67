// Decides what applying a file would do to each host.
import type { Difference } from '../../api/schemas.ts';
import { compareText } from '../../support/text.ts';
import { buildTrees, type Tree } from '../fleet/tree.ts';
import { selectsHost } from '../labels/selection.ts';
import type { Selector } from '../labels/selector.ts';
import type { Provider } from '../ledger/provider.ts';
import { checkIdentity, checkInventories } from './checks.ts';
import type { DeclaredHost } from './declare.ts';
import { changesOf, type ProviderChange, type Writer } from './merge.ts';

export interface Scope {
  readonly selector: Selector | undefined;
  readonly prune: boolean;
}

export interface HostChange {
  readonly declared: DeclaredHost;
  readonly uuid: string;
  /** Undefined for a new host. */
  readonly tree: Tree | undefined;
  /** Those that are new or differ, parents first. */
  readonly providers: readonly ProviderChange[];
}

export interface FleetChanges {
  readonly hosts: readonly HostChange[];
  readonly removed: readonly Tree[];
}

/** `existing` has every provider with a declared name or UUID, with its descendants, and the hosts that may be pruned. */
export function* decideChanges(
  declared: readonly DeclaredHost[],
  existing: readonly Provider[],
  { selector, prune }: Scope,
  writer: Writer,
): Generator<void, FleetChanges> {
  const byName = new Map(existing.map((provider) => [provider.name, provider]));
  const byUuid = new Map(existing.map((provider) => [provider.uuid, provider]));
  const trees = new Map(buildTrees(existing).map((tree) => [tree.root.name, tree]));
  const hosts: HostChange[] = [];
  for (const host of declared) {
    yield;
    const tree = trees.get(host[0].name);
    trees.delete(host[0].name);
    const changes = changesOf(host, byName, writer);
    if (selector && !isSelected(selector, tree, changes)) continue;
    for (const change of changes) checkIdentity(change, byUuid);
    changes.forEach(checkInventories);
    const providers = changes.filter(({ before, differences }) => !before || differences.length > 0);
    hosts.push({ declared: host, uuid: changes[0]!.after.uuid, tree, providers });
  }
  const removed = [...trees.values()].filter(
    (tree) => prune && tree.root.template === null && (!selector || selectsHost(selector, tree)),
  );
  return { hosts, removed: removed.toSorted((a, b) => compareText(a.root.name, b.root.name)) };
}

/** As it is or as it would be, so that a selector reaches both a new host and one that leaves the selection. */
function isSelected(selector: Selector, tree: Tree | undefined, changes: readonly ProviderChange[]): boolean {
  if (tree && selectsHost(selector, tree)) return true;
  const providers = [...(tree?.providers ?? []), ...changes.map(({ after }) => ({ ...after, updatedAtMs: 0 }))];
  const latest = new Map<string, Provider>(providers.map((provider) => [provider.uuid, provider]));
  return buildTrees(latest.values()).some((future) => selectsHost(selector, future));
}

/** The declared hosts in their order, and then those removed. */
export function hostDifferences({ hosts, removed }: FleetChanges): Difference[] {
  const ofDeclared = hosts.map((host): Difference => {
    const named = { uuid: host.uuid, name: host.declared[0].name };
    if (!host.tree) return { ...named, outcome: 'created', changes: [] };
    return { ...named, outcome: host.providers.length > 0 ? 'changed' : 'identical', changes: describeChanges(host) };
  });
  return [
    ...ofDeclared,
    ...removed.map(({ root: { uuid, name } }): Difference => ({ uuid, name, outcome: 'removed', changes: [] })),
  ];
}

/** One line a difference. A child's lines start with its name. */
function describeChanges({ providers }: HostChange): string[] {
  return providers.flatMap(({ before, after, differences }) => {
    const lines = differences.flatMap((difference) => difference.lines);
    if (after.parentUuid === null) return lines;
    return [...(before ? [] : [`+ child ${after.name}`]), ...lines.map((line) => `${after.name}: ${line}`)];
  });
}
