// Would everything be placed again after the loss of any one domain? It plans the recovery of each in turn.
import type { DomainVerdict } from '../../api/schemas.ts';
import { entryOf, groupBy, unique } from '../../support/collections.ts';
import { labelIn } from '../../support/labels.ts';
import type { Pace } from '../../support/pacing.ts';
import { compareText } from '../../support/text.ts';
import { treesUsedBy } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import { isPool } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import type { Move } from '../moves/move.ts';
import { sortOut, type MoveTerms, moversOn, type Mover } from '../moves/movers.ts';
import type { Strategy } from '../policy/policy.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { domainOf } from '../scheduling/rule-constraints.ts';
import { BACKTRACKING_STEPS } from '../scheduling/solver.ts';
import { BlockerWriter } from './blockers.ts';
import { emptying, evacuate, type EvacuationTerms, VAIN_STEPS } from './evacuate.ts';

const STRANDED_LISTED = 100;
/** All the domains share the searches of this many recoveries. */
const SEARCHES = 8;

export interface Loss extends Pick<MoveTerms, 'assumeSameResources' | 'inMotion'> {
  /** The key of the label whose values are the domains. Without it, each host is one. */
  readonly across: string | undefined;
  readonly consumers: readonly Consumer[];
  /** In place of the policy's. */
  readonly strategy?: Strategy;
}

/** One domain's loss, and the recovery from it. */
export interface Recovery {
  readonly verdict: DomainVerdict;
  readonly hosts: readonly Tree[];
  readonly moves: readonly Move[];
  /** Whether anybody who may move found no room. */
  readonly lacksRoom: boolean;
}

export async function judgeDomains(draft: FleetDraft, loss: Loss, pace: Pace): Promise<DomainVerdict[]> {
  const verdicts: DomainVerdict[] = [];
  for await (const { verdict } of recoveries(draft, loss, pace)) verdicts.push(verdict);
  return verdicts.toSorted(
    (a, b) => Number(a.label === null) - Number(b.label === null) || compareText(a.name, b.name),
  );
}

/** The draft shows each recovery until the next is asked for. */
export async function* recoveries(
  draft: FleetDraft,
  { across, consumers, assumeSameResources, inMotion, strategy }: Loss,
  pace: Pace,
): AsyncGenerator<Recovery> {
  const domains = groupBy(
    draft.table.hosts.filter((host) => canBeLost(host, across)),
    (host) => domainOf(host, across),
  );
  const residents = await pace(byHost(draft, consumers));
  const holdersOf = (hosts: readonly Tree[]): Consumer[] =>
    unique(hosts.flatMap(({ root }) => residents.get(root.uuid) ?? []));
  const movable = new Map<string, Mover[]>();
  function* moversOnAll(hosts: readonly Tree[]): Generator<void, Mover[]> {
    for (const host of hosts.filter(({ root }) => !movable.has(root.uuid)))
      movable.set(host.root.uuid, yield* moversOn(draft, [host], holdersOf([host]), { assumeSameResources, inMotion }));
    return hosts.flatMap(({ root }) => movable.get(root.uuid)!);
  }
  const share = Math.min(1, SEARCHES / domains.size);
  const writer = new BlockerWriter(pace);
  const terms: EvacuationTerms = {
    chooser: { pace, shortlistSize: 1, backtrackingSteps: BACKTRACKING_STEPS * share },
    writer,
    readMovers: (hosts) => pace(moversOnAll(hosts)),
    vainSteps: VAIN_STEPS * share,
    mindsPreferences: false,
  };
  for (const hosts of domains.values()) {
    const [own, mark] = [holdersOf(hosts), draft.mark()];
    for (const host of hosts) draft.setState(host, 'down');
    writer.closed = emptying(new Set(hosts.map(({ root }) => root.uuid)), 'lost');
    const { movers, blockers } = await pace(
      sortOut(draft, own, { assumeSameResources, isRecovery: true, reason: 'evacuation', inMotion: new Map() }),
    );
    const leaving = strategy
      ? movers.map((mover) => ({ ...mover, hostRequest: { ...mover.hostRequest, strategy } }))
      : movers;
    const evacuation = await evacuate(draft, leaving, terms);
    const stranded = [...blockers, ...evacuation.blockers];
    const [{ root }] = hosts;
    const value = across === undefined ? undefined : labelIn(root.labels, across);
    const verdict = {
      name: value ?? root.name,
      label: value === undefined ? null : (across ?? null),
      hosts: hosts.length,
      consumers: own.length,
      stranded_count: stranded.length,
      stranded: stranded.slice(0, STRANDED_LISTED),
    };
    yield { verdict, hosts, moves: evacuation.waves.flat(), lacksRoom: evacuation.blockers.length > 0 };
    draft.rollBack(mark);
  }
}

/** Shared storage is taken to look after itself, unless a label puts it in a domain. */
function canBeLost(host: Tree, across: string | undefined): boolean {
  return !isPool(host) || (across !== undefined && labelIn(host.root.labels, across) !== undefined);
}

/** A hold is nobody yet: losing its host only fails a step. */
function* byHost(draft: FleetDraft, consumers: readonly Consumer[]): Generator<void, Map<string, Consumer[]>> {
  const residents = new Map<string, Consumer[]>();
  for (const [index, consumer] of consumers.entries()) {
    if (index % 1000 === 0) yield;
    for (const { root } of isHold(consumer) ? [] : treesUsedBy(draft.fleet, consumer.allocations))
      entryOf(residents, root.uuid, () => []).push(consumer);
  }
  return residents;
}
