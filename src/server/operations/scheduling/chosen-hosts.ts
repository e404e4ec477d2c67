// Hosts are chosen on the fleet in memory, and may change before the choice commits. This finds out, on locked rows.
import { isDeepStrictEqual } from 'node:util';
import { buildTrees, type Tree } from '../../../core/fleet/tree.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import type { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import type { Choice } from '../../../core/scheduling/solver.ts';
import { unique } from '../../../support/collections.ts';
import { lockLedger, type LockedLedger, type Scope, scopeOfConsumers } from '../../store/claims/ledger.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { readSubtrees } from '../../store/providers/provider-batches.ts';

export interface ChosenHosts {
  readonly ledger: LockedLedger;
  /** Refuses if anything that a rule or a request can ask of a host differs from what these choices saw. */
  readonly changeUnder: (choices: readonly Choice[]) => Refusal | undefined;
}

/** Locks the scopes, and every provider of the trees that the choices draw on: a child's trait is its host's too. */
export async function lockChosenHosts(
  transaction: Transaction,
  draft: FleetDraft,
  choices: readonly Choice[],
  scopes: readonly Scope[],
): Promise<ChosenHosts> {
  const trees = treesUnder(draft, choices);
  const providers = trees.flatMap((tree) => tree.providers.map(({ uuid }) => uuid));
  // The read is sent after the statements that lock, so it sees what they waited for.
  const [ledger, rows] = await Promise.all([
    lockLedger(transaction, [...scopes, { ...scopeOfConsumers([]), providers }]),
    readSubtrees(transaction, [], unique(trees.map(({ root }) => root.uuid))),
  ]);
  const current = new Map(buildTrees(rows).map((tree) => [tree.root.uuid, tree]));
  const changeUnder: ChosenHosts['changeUnder'] = (own) => {
    const changed = treesUnder(draft, own).find((seen) => !isSameHost(seen, current.get(seen.root.uuid)));
    return changed && new Refusal(409, `${changed.root.name} changed after it was chosen.`);
  };
  return { ledger, changeUnder };
}

function treesUnder(draft: FleetDraft, choices: readonly Choice[]): Tree[] {
  return unique(
    choices.flatMap(({ option: { host }, allocations }) => {
      const drawnOn = allocations.flatMap(({ provider }) => draft.provider(provider)?.tree ?? []);
      return [host, ...drawnOn.filter(({ root }) => root.uuid !== host.root.uuid)];
    }),
  );
}

function isSameHost(seen: Tree, current: Tree | undefined): boolean {
  if (current?.providers.length !== seen.providers.length) return false;
  const byUuid = new Map(current.providers.map((provider) => [provider.uuid, factsOf(provider)]));
  return seen.providers.every((provider) => isDeepStrictEqual(factsOf(provider), byUuid.get(provider.uuid)));
}

/** Amounts are left out: the claim itself checks them. */
function factsOf({ name, parentUuid, state, labels, traits, aggregates }: Provider): object {
  return { name, parentUuid, state, labels, traits, aggregates };
}
