// One turn of a roll: which hosts come next, and the steps that empty and maintain them. The preview and the real run both
// call this, on the same inputs in the same order, which is why they agree on a quiet fleet.
import type { Blocker } from '../../api/schemas.ts';
import { type Tree, isActive, isDown } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import type { Move } from '../moves/move.ts';
import type { MoveTerms } from '../moves/movers.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { domainOf } from '../scheduling/rule-constraints.ts';
import { type NewStep, stepHost } from './actions.ts';
import { type Emptying, emptyHosts, stopSteps } from './drain.ts';
import { mayBeStopped } from './plan.ts';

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

export interface Batch {
  readonly hosts: readonly Tree[];
  readonly moves: readonly Move[];
  /** Their waves count from 0. */
  readonly steps: readonly NewStep[];
  /** Hosts that leave the queue untouched, each with the reason. */
  readonly skipped: readonly { readonly host: Tree; readonly note: string }[];
  readonly blockers: readonly Blocker[];
}

/** `queue` has the UUIDs of the hosts that are left, in order. The draft then shows the batch as over. */
export async function planBatch(
  draft: FleetDraft,
  queue: ReadonlySet<string>,
  terms: RollTerms,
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
    const consumers = await terms.readHolders(hosts);
    // A smaller batch is better than a move of somebody else, or a stop.
    const readNeighbours = hosts.length === 1 && terms.makesRoom ? terms.readHolders : undefined;
    const emptying = await emptyHosts(draft, { ...moveTerms, hosts, consumers, readNeighbours }, chooser);
    if (hosts.length > 1 && emptying.blockers.some(({ cause }) => cause === 'no_fit' || cause === 'gave_up')) {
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
        steps: stepsOf(hosts, emptying, stopSteps(draft, emptying.blockers, consumers)),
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
function stepsOf(hosts: readonly Tree[], { steps: moves }: Emptying, stops: ReturnType<typeof stopSteps>): NewStep[] {
  const stopWave = (moves.at(-1)?.wave ?? -1) + 1;
  const wave = stopWave + Math.min(1, stops.length);
  return [
    ...moves,
    ...stops.map((stop) => ({ ...stop, wave: stopWave })),
    ...hosts.map((host) => maintainStep(host, wave)),
    ...stops.map(({ action }): NewStep => ({ action: { ...action, kind: 'start' }, wave: wave + 1, note: null })),
  ];
}
