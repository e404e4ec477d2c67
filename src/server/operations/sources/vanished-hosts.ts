// The hosts that a source no longer lists. Each is removed if nothing would be lost with it, and otherwise cordoned.
import type { Difference } from '../../../api/schemas.ts';
import { differencesBetween } from '../../../core/fleet-file/differences.ts';
import { sameStanding } from '../../../core/fleet/host-state.ts';
import { hostsOf, named } from '../../../core/fleet/hosts.ts';
import { buildTrees, type Tree } from '../../../core/fleet/tree.ts';
import type { Preview } from '../../../core/sources/preview.ts';
import { isDisposable, standingOfVanished } from '../../../core/sources/removals.ts';
import { readHolderUuids } from '../../store/claims/consumers.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import { readSubtrees } from '../../store/providers/provider-batches.ts';
import { saveHostChanges, type HostChange } from '../fleet/host-changes.ts';
import { removeProviders } from '../providers/providers.ts';

interface Fates {
  readonly removed: Tree[];
  readonly cordoned: HostChange[];
}

const uuidsOf = ({ providers }: Tree): string[] => providers.map(({ uuid }) => uuid);

/** One that was cordoned before, and has to stay, needs no lock. */
export function vanishedToLock({ removals, sync }: Preview): string[] {
  return removals.hosts
    .filter((host) => isDisposable(host, removals) || !sameStanding(host.root, standingOfVanished(host.root, sync)))
    .flatMap(uuidsOf);
}

/** Call it last, when the view's guests have left. */
export async function settleVanished(
  transaction: Transaction,
  author: Author,
  preview: Preview,
): Promise<Difference[]> {
  const locked = vanishedToLock(preview);
  if (locked.length === 0) return [];
  const hosts = buildTrees(await readSubtrees(transaction, [], locked));
  const fates = await decide(transaction, hosts, preview, () => true);
  saveHostChanges(transaction, author, fates.cordoned);
  if (fates.removed.length > 0)
    removeProviders(
      transaction,
      author,
      fates.removed.flatMap(({ providers }) => providers),
    );
  return describe(fates);
}

export async function previewVanished(transaction: Transaction, preview: Preview): Promise<Difference[]> {
  const { fleet, guests, removals } = preview;
  const ended = new Set(
    [...removals.consumers, ...guests.flatMap(({ replaces }) => replaces ?? [])].map(({ uuid }) => uuid),
  );
  const rewritten = new Map(guests.map(({ after }) => [after.uuid, after.allocations]));
  const stays = (consumer: string, host: Tree): boolean => {
    const allocations = rewritten.get(consumer);
    return allocations
      ? hostsOf(fleet, allocations).some(({ root }) => root.uuid === host.root.uuid)
      : !ended.has(consumer);
  };
  return describe(await decide(transaction, removals.hosts, preview, stays));
}

async function decide(
  transaction: Transaction,
  hosts: readonly Tree[],
  { sync, removals }: Preview,
  stays: (consumer: string, host: Tree) => boolean,
): Promise<Fates> {
  const fates: Fates = { removed: [], cordoned: [] };
  for (const host of hosts) {
    const isKept =
      !isDisposable(host, removals) ||
      (await readHolderUuids(transaction, uuidsOf(host))).some((uuid) => stays(uuid, host));
    const after = { ...host.root, ...standingOfVanished(host.root, sync) };
    if (!isKept) fates.removed.push(host);
    else if (!sameStanding(host.root, after)) fates.cordoned.push({ before: host.root, after });
  }
  return fates;
}

function describe({ removed, cordoned }: Fates): Difference[] {
  return [
    ...cordoned.map(({ before, after }): Difference => {
      const changes = differencesBetween(before, after).flatMap(({ lines }) => lines);
      return { uuid: after.uuid, name: after.name, outcome: 'changed', changes };
    }),
    ...removed.map((host): Difference => ({ ...named(host), outcome: 'removed', changes: [] })),
  ];
}
