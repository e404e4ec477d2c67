// The owners as the audit uses them: one entry for each UUID, with its hosts found in the fleet.
import { isDeepStrictEqual } from 'node:util';
import type { Owner } from '../../api/schemas.ts';
import { entryOf, unique } from '../../support/collections.ts';
import { canonicalUuid, normalUuid } from '../../support/uuid.ts';
import { firstLabel } from '../fleet/find-provider.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Tree } from '../fleet/tree.ts';

export interface Listed extends Owner {
  /** The hosts that it may be on: several if sources disagree or a short name is ambiguous. */
  readonly homes: readonly Tree[];
  /** A host that it is said to be on, and that matches no provider. */
  readonly unmatchedHost: string | undefined;
  readonly resourcesDisputed?: boolean | undefined;
}

export type OwnerIndex = ReadonlyMap<string, Listed>;

export const MAY_BE_CUT = 'Its file ends in its row, with no line break, so the row may be cut short.';

const NOWHERE: readonly Tree[] = [];

/** Yields now and then, since there may be millions of owners. */
export function* indexOwners(fleet: Fleet, owners: readonly (Owner | string)[]): Generator<void, OwnerIndex> {
  const matching = hostMatcher(fleet);
  const ownerIndex = new Map<string, Listed>();
  for (const [position, given] of owners.entries()) {
    const owner: Owner = typeof given === 'string' ? { uuid: given } : given;
    if (position % 1000 === 0 || owner.may_be_cut || owner.resources) yield;
    const uuid = normalUuid(owner.uuid);
    const named = owner.host ? matching(owner.host) : NOWHERE;
    const homes =
      owner.host && owner.may_be_cut === 'host' && named.length > 0 ? withLongerNames(fleet, named, owner.host) : named;
    // A spread before other fields makes an object several times as slowly, and as large.
    const listed = Object.assign(
      { homes, unmatchedHost: homes.length === 0 ? owner.host || undefined : undefined },
      owner,
      { uuid },
    );
    const earlier = ownerIndex.get(uuid);
    ownerIndex.set(uuid, earlier ? merge(earlier, listed) : listed);
  }
  return ownerIndex;
}

/** Where two sources disagree, whichever removes less wins. */
function merge(first: Listed, second: Listed): Listed {
  return {
    ...second,
    ...first,
    resources: first.resources ?? second.resources,
    resourcesDisputed:
      first.resourcesDisputed ||
      (first.resources && second.resources && !isDeepStrictEqual(first.resources, second.resources)),
    in_transition: first.in_transition || second.in_transition,
    homes: unique([...first.homes, ...second.homes]),
    unmatchedHost: first.unmatchedHost ?? second.unmatchedHost,
  };
}

/** "node-1" may be what is left of "node-12". */
function withLongerNames(fleet: Fleet, homes: readonly Tree[], host: string): Tree[] {
  const start = host.toLowerCase();
  return unique([
    ...homes,
    ...[...fleet.trees.values()].filter(({ root }) => root.name.toLowerCase().startsWith(start)),
  ]);
}

function hostMatcher(fleet: Fleet): (host: string) => readonly Tree[] {
  const byName = new Map<string, Tree[]>();
  for (const { uuid, name, tree, parent } of fleet.providers.values()) {
    const lower = name.toLowerCase();
    // Devices are often named after their host, as in "node7.example.org_gpu0", so only a root has a short name.
    for (const key of parent ? [uuid, lower] : [uuid, lower, firstLabel(lower)]) {
      const trees = entryOf(byName, key, () => []);
      if (trees.at(-1) !== tree) trees.push(tree);
    }
  }
  return (host) => byName.get(host.toLowerCase()) ?? byName.get(canonicalUuid(host) ?? '') ?? NOWHERE;
}
