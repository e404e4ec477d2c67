// What a source's view makes of hosts. It is read as a fleet file is, but what the source once added and no longer
// mentions goes, and what people have set stays.
import { chunksOf } from '../../support/collections.ts';
import type { FleetChanges } from '../fleet-file/changes.ts';
import { conflictIn } from '../fleet-file/checks.ts';
import type { Declared, DeclaredHost } from '../fleet-file/declare.ts';
import type { Entry } from '../fleet-file/document.ts';
import { labelsIn, mergeResources, stateIn, type Writer } from '../fleet-file/merge.ts';
import { Fleet } from '../fleet/fleet.ts';
import { setBySource } from '../fleet/host-state.ts';
import type { Tree } from '../fleet/tree.ts';
import { NO_LABELS, type Labels } from '../labels/labels.ts';
import { lacking } from '../ledger/provider-comparison.ts';
import type { NewProvider, Provider, ProviderMark } from '../ledger/provider.ts';
import { mergeLabels } from './labels.ts';
import type { Sync } from './view.ts';

const PROVIDERS_BETWEEN_PAUSES = 200;

/** A host that is only described must exist: its platform would fail to create a provider whose name is taken. */
export function hostsToSync(fleet: Fleet, declared: readonly DeclaredHost[], { notes }: Sync): DeclaredHost[] {
  return declared.filter(([{ name, layers }, child]) => {
    if (child || fleet.named(name) || layers.some(({ entry }) => entry.inventories)) return true;
    notes.add(`${name} is not in the ledger, and the view gives it no inventories.`);
    return false;
  });
}

export function writerFor(sync: Sync, uuidFor: Writer['uuidFor']): Writer {
  return { uuidFor, merge: (base, declared, isNew) => mergeForSource(sync, base, declared, isNew) };
}

function mergeForSource(sync: Sync, base: NewProvider, { name, layers, field }: Declared, isNew: boolean): NewProvider {
  const last = base.source ?? { isCreated: isNew, labels: NO_LABELS, classes: [], traits: [], aggregates: [] };
  if (base.source && sync.others.has(base.source.name)) {
    const problem = `${name} belongs to the source ${base.source.name}. If that is this platform, sync under that name or delete it.`;
    throw conflictIn([...field, 'name'], problem, 'berth.source_conflict');
  }
  const entries = layers.map(({ entry }) => entry);
  const merged = mergeResources(base, [retraction(last, entries), ...entries]);
  // A class that somebody still holds cannot go. A later sync takes it away.
  const held = [...base.inventories].filter(([key, { used }]) => used > 0 && !merged.inventories.has(key));
  const inventories = new Map([...merged.inventories, ...held]);
  const given = Object.entries(labelsIn(entries)).filter(([, value]) => value !== null);
  const { labels, own, notes } = mergeLabels(base.labels, last.labels, Object.fromEntries(given) as Labels);
  for (const note of notes) sync.notes.add(`${name}: ${note}.`);
  const { state = 'active', reason } = stateIn(entries);
  const source: ProviderMark = {
    name: sync.name,
    isCreated: last.isCreated,
    labels: own,
    classes: stillAdded(last.classes, base.inventories, inventories),
    traits: stillAdded(last.traits, base.traits, merged.traits),
    aggregates: stillAdded(last.aggregates, base.aggregates, merged.aggregates),
  };
  return { ...merged, inventories, labels, source, ...setBySource(base, { state, reason, by: sync.actor }) };
}

/** It goes before the view's own entries, which bring back what they still mention. */
function retraction({ classes, traits, aggregates }: Omit<ProviderMark, 'name'>, entries: readonly Entry[]): Entry {
  // A platform cannot say how large a host is while it is offline.
  const saysInventories = entries.some(({ inventories }) => inventories);
  return {
    inventories: saysInventories ? Object.fromEntries(classes.map((name) => [name, null])) : {},
    traits: traits.map((name) => `!${name}`),
    aggregates: aggregates.map((uuid) => `!${uuid}`),
  };
}

type Names = ReadonlySet<string> | ReadonlyMap<string, unknown>;

function stillAdded(added: readonly string[], before: Names, after: Names): string[] {
  return [...added.filter((name) => after.has(name)), ...lacking(before, after)];
}

/** The source's hosts that its view lacks. */
export function vanishedHosts(fleet: Fleet, declared: readonly DeclaredHost[], { name }: Sync): Tree[] {
  const listed = new Set(declared.map(([root]) => root.name));
  return [...fleet.trees.values()].filter(({ root }) => root.source?.name === name && !listed.has(root.name));
}

/** The fleet that the guests are laid on. */
export function* fleetAfter(fleet: Fleet, { hosts }: FleetChanges): Generator<void, Fleet> {
  const changed = new Map(hosts.flatMap(({ providers }) => providers.map(({ after }) => [after.uuid, after] as const)));
  if (changed.size === 0) return fleet;
  // Parents come before their children in both.
  const all = new Map<string, NewProvider>([
    ...[...fleet.trees.values()].flatMap(({ providers }) => providers.map((each) => [each.uuid, each] as const)),
    ...changed,
  ]);
  const after = new Fleet(fleet.vocabulary, []);
  for (const some of chunksOf([...all.values()], PROVIDERS_BETWEEN_PAUSES)) {
    after.update(
      some.map((each): Provider => ({ updatedAtMs: 0, ...each })),
      [],
    );
    yield;
  }
  return after;
}
