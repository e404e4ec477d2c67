// One turn of a roll: which hosts come next, and the steps that empty and maintain them. The preview and the real run both
// call this, on the same inputs in the same order, which is why they agree on a quiet fleet.
import type { Blocker } from '../../api/schemas.ts';
import { unique } from '../../support/collections.ts';
import { type Tree, isActive, isDown } from '../fleet/tree.ts';
import type { Subject } from '../labels/selection.ts';
import type { Consumer } from '../ledger/consumer.ts';
import type { Move } from '../moves/move.ts';
import type { MoveTerms } from '../moves/movers.ts';
import { type Group, groupsOf } from '../policy/policy.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { domainOf } from '../scheduling/rule-constraints.ts';
import { type NewStep, stepHost } from './actions.ts';
import { type Emptying, emptyHosts, stopSteps } from './drain.ts';
import { mayBeStopped } from './plan.ts';
import type { StepConsumer } from './step.ts';

export interface RollTerms extends Pick<MoveTerms, 'assumeSameResources' | 'inMotion'> {
  /** The key of the label whose values are the domains. Null if all hosts are one domain; undefined if each is its own. */
  readonly across: string | null | undefined;
  readonly batch: number;
  readonly drains: boolean;
  readonly stopBlocked: boolean;
  readonly makesRoom: boolean;
  /** All who hold anything on some hosts, by UUID. */
  readonly readHolders: (hosts: readonly Tree[]) => Promise<readonly Consumer[]>;
}

export interface TurnTerms extends RollTerms {
  /** Those that an earlier attempt at their host has stopped. They stay there, and are owed a start. */
  readonly stopped: readonly StepConsumer[];
  readonly isFirst: boolean;
}

export interface Batch {
  readonly hosts: readonly Tree[];
  readonly moves: readonly Move[];
  /** Their waves count from 0. */
  readonly steps: readonly NewStep[];
  /** Hosts that leave the queue untouched, each with the reason. A batch that has any has no steps. */
  readonly skipped: readonly { readonly host: Tree; readonly note: string }[];
  readonly blockers: readonly Blocker[];
}

/** `queue` has the UUIDs of the hosts that are left, in order. The draft then shows the batch as over. */
export async function planBatch(
  draft: FleetDraft,
  queue: ReadonlySet<string>,
  terms: TurnTerms,
  chooser: Chooser,
): Promise<Batch> {
  const [skipped, blockers]: [Batch['skipped'][number][], Blocker[]] = [[], []];
  const nothing = { hosts: [], moves: [], steps: [], skipped, blockers };
  let hosts = nextHosts(draft, queue, terms);
  for (const host of hosts.filter(isDown)) skipped.push({ host, note: `${host.root.name} is down.` });
  if (skipped.length > 0) return nothing;
  if (!terms.drains) return { ...nothing, hosts, steps: hosts.map((host) => maintainStep(host, 0)) };

  const avoids = ({ root }: Tree): boolean => queue.has(root.uuid);
  const moveTerms = { ...terms, isRecovery: false, reason: 'evacuation', avoids, lastGained: new Map() } as const;
  for (const mark = draft.mark(); ; draft.rollBack(mark)) {
    const stopped = terms.stopped.filter(({ from }) => hosts.some(({ root }) => root.uuid === from.uuid));
    const consumers = (await terms.readHolders(hosts)).filter(
      ({ uuid }) => !stopped.some((each) => each.uuid === uuid),
    );
    // A smaller batch is better than a move of somebody else, or a stop.
    const readNeighbours = hosts.length === 1 && terms.makesRoom ? terms.readHolders : undefined;
    const emptying = await emptyHosts(draft, { ...moveTerms, hosts, consumers, readNeighbours }, chooser);
    if (hosts.length > 1 && isTooLarge(draft, hosts, consumers, emptying, terms, avoids)) {
      hosts = hosts.slice(0, Math.floor(0.75 * hosts.length));
      continue;
    }
    const stuck = new Set(
      emptying.blockers.filter((each) => !(terms.stopBlocked && mayBeStopped(each))).map(({ host }) => host.uuid),
    );
    if (stuck.size === 0) {
      for (const host of hosts.filter(isActive)) draft.setState(host, 'active');
      return {
        ...nothing,
        hosts,
        moves: emptying.moves,
        steps: stepsOf(hosts, emptying, stopSteps(draft, emptying.blockers, consumers), stopped),
      };
    }
    draft.rollBack(mark);
    blockers.push(...emptying.blockers.filter(({ host }) => stuck.has(host.uuid)));
    for (const host of hosts.filter(({ root }) => stuck.has(root.uuid)))
      skipped.push({ host, note: `${host.root.name} cannot be emptied.` });
    return nothing;
  }
}

export function maintainStep(host: Tree, wave: number): NewStep {
  return { action: { kind: 'maintain_host', host: stepHost(host) }, wave, note: null };
}

export function rollDomainOf(host: Tree, across: RollTerms['across']): string {
  return across === null ? '' : domainOf(host, across);
}

/**
 * It lacks room; or it would stop two that an apart rule keeps apart; or such a rule across domains keeps many from the
 * hosts that are done, which a smaller batch gives them in their own domain.
 */
function isTooLarge(
  { policy }: FleetDraft,
  hosts: readonly Tree[],
  consumers: readonly Consumer[],
  { moves, blockers }: Emptying,
  terms: TurnTerms,
  avoids: (host: Tree) => boolean,
): boolean {
  if (blockers.some(({ cause }) => cause === 'no_fit' || cause === 'gave_up')) return true;
  const apartsOf = (subject: Subject): Group[] => groupsOf(policy, subject).filter(({ rule }) => rule.kind === 'apart');
  const stops = terms.stopBlocked
    ? consumers.filter(({ uuid }) => blockers.some(({ consumer }) => consumer === uuid))
    : [];
  const keys = stops.flatMap(apartsOf).map(({ key }) => key);
  if (unique(keys).length < keys.length) return true;
  const twice = moves
    .flat()
    .filter(({ consumer, choice }) => avoids(choice.option.host) && apartsOf(consumer).some(({ rule }) => rule.across));
  return !terms.isFirst && twice.length > consumers.length / hosts.length / 2;
}

function nextHosts({ table }: FleetDraft, queue: Iterable<string>, { across, batch }: RollTerms): Tree[] {
  const hosts: Tree[] = [];
  for (const uuid of queue) {
    const host = table.find(uuid);
    if (!host || (hosts[0] && rollDomainOf(host, across) !== rollDomainOf(hosts[0], across))) continue;
    if (hosts.push(host) === batch) break;
  }
  return hosts;
}

/** A stop comes after the moves, so that it lasts no longer than it must. */
function stepsOf(
  hosts: readonly Tree[],
  { steps: moves }: Emptying,
  stops: ReturnType<typeof stopSteps>,
  stopped: readonly StepConsumer[],
): NewStep[] {
  const stopWave = (moves.at(-1)?.wave ?? -1) + 1;
  const wave = stopWave + Math.min(1, stops.length);
  return [
    ...moves,
    ...stops.map((stop) => ({ ...stop, wave: stopWave })),
    ...hosts.map((host) => maintainStep(host, wave)),
    ...[...stopped, ...stops.flatMap(({ action }) => action.consumers)].map((consumer): NewStep => ({
      action: { kind: 'start', consumers: [consumer] },
      wave: wave + 1,
      note: null,
    })),
  ];
}
