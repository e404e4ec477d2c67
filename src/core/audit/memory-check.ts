// A manual SQL edit bypasses the journal, so a replica's picture can differ from the database.
import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../support/collections.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Provider } from '../ledger/provider.ts';

export interface Differences {
  readonly providers: readonly string[];
  readonly projects: readonly string[];
  readonly vocabulary: boolean;
}

export function* differencesBetween(a: Fleet, b: Fleet): Generator<void, Differences> {
  const stateOf = (provider: Provider | undefined): unknown =>
    provider && [
      provider.name,
      provider.parentUuid,
      provider.generation,
      provider.inventories,
      provider.traits,
      provider.aggregates,
      provider.state,
      provider.labels,
    ];
  const totalsOf = ({ usage }: Fleet, project: string): unknown =>
    new Map(usage.of(project).map((total) => [`${total.type} ${total.userId}`, total]));
  return {
    providers: yield* differing([...a.providers.keys(), ...b.providers.keys()], (fleet, uuid) =>
      stateOf(fleet.providers.get(uuid)),
    ),
    projects: yield* differing([...a.usage.projectIds(), ...b.usage.projectIds()], totalsOf),
    vocabulary: !isDeepStrictEqual(a.vocabulary, b.vocabulary),
  };

  function* differing(
    keys: readonly string[],
    valueIn: (fleet: Fleet, key: string) => unknown,
  ): Generator<void, string[]> {
    const found: string[] = [];
    for (const [position, key] of unique(keys).entries()) {
      if (position % 1000 === 0) yield;
      if (!isDeepStrictEqual(valueIn(a, key), valueIn(b, key))) found.push(key);
    }
    return found;
  }
}
