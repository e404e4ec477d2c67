// What becomes of the hosts and consumers that a source's view no longer lists.
import type { SyncGuard } from '../../api/schemas.ts';
import { nameOf } from '../../support/labels.ts';
import { describeAmounts, firstFew } from '../../support/text.ts';
import { about, type Finding, type Report } from '../audit/findings.ts';
import { capGuard, shareGuard } from '../audit/guards.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { setBySource } from '../fleet/host-state.ts';
import { hostsOf } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import { amountsOf, holdingsOf } from '../ledger/consumer.ts';
import type { Provider, Standing } from '../ledger/provider.ts';
import type { Known, Residents } from './guests.ts';
import { peoplesLabels } from './labels.ts';
import type { Sync, View } from './view.ts';

const VANISHED = 'Its source no longer lists it.';

export interface Removals {
  readonly consumers: readonly Known[];
  /** How many consumers the source has given allocations. */
  readonly judged: number;
  /** Each is removed if `isDisposable` and empty by then, and otherwise cordoned. */
  readonly hosts: readonly Tree[];
  /** With any, nothing is removed. */
  readonly guards: readonly SyncGuard[];
}

export function decideRemovals(
  fleet: Fleet,
  view: View,
  vanished: { readonly hosts: readonly Tree[]; readonly maxDeletions: number | undefined },
  { consumers, moving }: Residents,
  sync: Sync,
): Removals {
  const listed = new Set(view.guests.map(({ uuid }) => uuid));
  const own = [...consumers.values()].filter(({ source }) => source?.name === sync.name && source.allocates);
  const gone = own.filter((consumer) => {
    if (listed.has(consumer.uuid) || sync.isUnread(consumer)) return false;
    const why = moving.has(consumer.uuid)
      ? 'a step is moving it'
      : consumer.updatedAt.getTime() > sync.asOfMs && 'it changed after the view was read';
    if (why) sync.notes.add(`${nameOf(consumer)} is not listed, but ${why}, so it stays.`);
    return !why;
  });
  const { hosts, maxDeletions } = vanished;
  const nothing = { consumers: [], judged: own.length, hosts: [] };
  if (view.incomplete.length > 0)
    return { ...nothing, guards: view.incomplete.map((detail) => ({ guard: 'incomplete', detail })) };
  const guards: SyncGuard[] = capGuard(gone.length, own.length, 'consumer', maxDeletions);
  if (maxDeletions === undefined) {
    const ofHosts = hostGuards(fleet, hosts, sync);
    guards.push(...shareGuard(gone.length, own.length, 'consumer'), ...ofHosts, ...missingGuard(fleet, hosts, gone));
    // To cordon much of a fleet on a doubtful word would be an outage.
    if (ofHosts.length > 0) return { ...nothing, guards };
  }
  return { ...nothing, consumers: guards.length > 0 ? [] : gone, hosts, guards };
}

function hostGuards(fleet: Fleet, vanished: readonly Tree[], { name }: Sync): SyncGuard[] {
  const total = [...fleet.trees.values()].filter(({ root }) => root.source?.name === name).length;
  // One that was cordoned for this before has been counted already.
  const { length: count } = vanished.filter(({ root }) => root.stateOrigin?.reason !== VANISHED);
  return [...capGuard(count, total, 'host', undefined), ...shareGuard(count, total, 'host')];
}

function missingGuard(fleet: Fleet, vanished: readonly Tree[], gone: readonly Known[]): SyncGuard[] {
  const left = new Set(gone.flatMap(({ allocations }) => hostsOf(fleet, allocations).map(({ root }) => root.uuid)));
  const missing = vanished.filter(({ root }) => left.has(root.uuid)).map(({ root }) => root.name);
  const detail = `The view lacks both ${firstFew(missing)} and consumers that were there. It may have missed a part of the platform.`;
  return missing.length > 0 ? [{ guard: 'host_missing', detail }] : [];
}

export function standingOfVanished(root: Provider, { actor }: Sync): Standing {
  const isDown = root.state === 'down' && root.stateOrigin?.owner === 'source';
  return setBySource(root, { state: isDown ? 'down' : 'cordoned', reason: VANISHED, by: actor });
}

/** A host has no undo, so it goes only if the next sync that lists it would bring back all of it. */
export function isDisposable({ providers }: Tree, { guards }: Removals): boolean {
  if (guards.length > 0) return false;
  return providers.every(({ source, labels, inventories, traits, aggregates, state, stateOrigin }) => {
    const standing = stateOrigin?.covers ?? { state, stateOrigin };
    return (
      source?.isCreated &&
      Object.keys(peoplesLabels(labels, source.labels)).length === 0 &&
      inventories.size + traits.size + aggregates.size <=
        source.classes.length + source.traits.length + source.aggregates.length &&
      (standing.state === 'active' || standing.stateOrigin?.owner !== undefined)
    );
  });
}

export function removalFinding(fleet: Fleet, { uuid, allocations }: Known, { name }: Sync): Finding {
  return {
    kind: 'orphan',
    ...about(uuid, hostsOf(fleet, allocations)[0]?.root),
    action: 'delete',
    detail: `The source ${name} no longer lists it. It holds ${describeAmounts(amountsOf(allocations))}.`,
    next_step: 'The sync deletes it.',
    allocations: holdingsOf(allocations),
  };
}

/** Removals are kept as an audit that is repaired from the start, so they are shown and undone as any repair is. */
export function removalReport({ guests }: View, judged: number, removed: number, { name, asOfMs }: Sync): Report {
  return {
    source: name,
    scope: { resource_provider: null, project_id: null, consumer_type: null },
    owners_checked: true,
    owners_as_of: new Date(asOfMs).toISOString(),
    min_age_seconds: 0,
    incomplete: [],
    counts: { consumers: judged, in_scope: judged, too_young: 0, other_type: 0, judged, owners: guests.length },
    findings_by_kind: { orphan: removed },
    notes: [`This is the record of what a sync of ${name} removed. Other faults were not looked for.`],
  };
}
