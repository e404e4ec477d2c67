// Drain and recover: everything on some hosts goes elsewhere.
import type { Blocker } from '../../api/schemas.ts';
import { visiting, unique } from '../../support/collections.ts';
import { firstFew, plural } from '../../support/text.ts';
import { hostOf, named, treesUsedBy } from '../fleet/hosts.ts';
import { isActive, type Tree, isPool, takesWork } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { type Move, complete } from '../moves/move.ts';
import { blockerFor, homeOf, sortOut, type MoveTerms, moversOn } from '../moves/movers.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { moveStep, relaxationNotes, stepConsumer, type NewStep, type Proposal, peaksAround } from './actions.ts';
import { BlockerWriter } from './blockers.ts';
import { VAIN_STEPS, emptying, evacuate } from './evacuate.ts';
import { mayBeStopped } from './plan.ts';
import { type StopAction, movesOf } from './step.ts';

export interface Drain extends MoveTerms {
  readonly hosts: readonly Tree[];
  /** All that hold anything on them. */
  readonly consumers: readonly Consumer[];
  readonly stopBlocked: boolean;
  /** Gives all who hold anything on other hosts. Without it nobody is moved to make room. */
  readonly readNeighbours: ((hosts: readonly Tree[]) => Promise<readonly Consumer[]>) | undefined;
  /** For those on several hosts: the providers that each gained last, if the journal still says. */
  readonly lastGained: ReadonlyMap<string, readonly string[]>;
}

export interface Emptying {
  readonly moves: readonly Move[];
  readonly steps: readonly NewStep[];
  readonly blockers: readonly Blocker[];
  /** Those that hold a live host too. */
  readonly evacuated: readonly string[];
}

export async function planDrain(draft: FleetDraft, drain: Drain, chooser: Chooser): Promise<Proposal> {
  const concerned = unique([...draft.table.hosts.filter(takesWork), ...drain.hosts]).filter((host) => !isPool(host));
  const { moves, steps, blockers, evacuated } = await emptyHosts(draft, drain, chooser);
  const stopped = drain.stopBlocked ? blockers.filter(mayBeStopped) : [];
  return {
    steps: [...steps, ...stopSteps(draft, stopped, drain.consumers)],
    outline: {
      hosts: drain.hosts.map(named),
      blockers: blockers.filter((each) => !(drain.stopBlocked && mayBeStopped(each))),
      imbalance: null,
      peaks: peaksAround(draft, concerned),
      notes: [...roomNotes(steps), ...relaxationNotes(moves), ...evacuationNotes(evacuated)],
    },
  };
}

/** It leaves the hosts closed on the draft, and all the moves made. */
export async function emptyHosts(
  draft: FleetDraft,
  drain: Omit<Drain, 'stopBlocked'>,
  chooser: Chooser,
): Promise<Emptying> {
  const { hosts } = drain;
  const emptied = new Set(hosts.map(({ root }) => root.uuid));
  const isEmptied = ({ root }: Tree): boolean => emptied.has(root.uuid);
  const cameLastTo = ({ uuid }: Consumer): Tree | undefined => {
    const gained = (drain.lastGained.get(uuid) ?? []).flatMap((provider) => hostOf(draft.fleet, provider) ?? []);
    return gained.every(isEmptied) ? gained[0] : undefined;
  };
  const [consumers, doubled, evacuated]: [Consumer[], Blocker[], string[]] = [[], [], []];
  for (const consumer of drain.consumers) {
    const last = cameLastTo(consumer);
    if (treesUsedBy(draft.fleet, consumer.allocations).some(isEmptied)) consumers.push(consumer);
    else if (last) doubled.push(twoHostsBlocker(draft, consumer, last));
    else evacuated.push(consumer.uuid);
  }
  const isSource = (consumer: Consumer, host: Tree): boolean =>
    isEmptied(host) && (cameLastTo(consumer) ?? host).root.uuid === host.root.uuid;
  const open = hosts.filter(isActive);
  for (const host of open) draft.setState(host, 'cordoned');
  const writer = new BlockerWriter(chooser.pace);
  writer.closed = emptying(new Set(open.map(({ root }) => root.uuid)), 'being emptied');
  const { movers, blockers: immovable } = await chooser.pace(sortOut(draft, consumers, { ...drain, isSource }));
  const { readNeighbours } = drain;
  const readMovers =
    readNeighbours &&
    (async (others: readonly Tree[]) => chooser.pace(moversOn(draft, others, await readNeighbours(others), drain)));
  const start = draft.mark();
  const terms = { chooser, writer, readMovers, vainSteps: VAIN_STEPS, mindsPreferences: true };
  const { waves, blockers: stranded } = await evacuate(draft, movers, terms);
  const moves = waves.flat();
  const makesRoom = (move: Move): boolean => !move.some(({ home }) => isEmptied(home));
  const steps = waves.flatMap((own, wave) =>
    own.map((move) => (makesRoom(move) ? roomStep(move, wave) : moveStep(move, wave))),
  );
  draft.rollBack(start);
  await chooser.pace(visiting(moves, (move) => complete(draft, move)));
  return { moves, steps, blockers: [...doubled, ...immovable, ...stranded], evacuated };
}

export function stopSteps(
  draft: FleetDraft,
  blockers: readonly Blocker[],
  consumers: readonly Consumer[],
): (NewStep & { action: StopAction })[] {
  const byUuid = new Map(consumers.map((consumer) => [consumer.uuid, consumer]));
  return blockers.flatMap(({ consumer: uuid, detail }) => {
    const consumer = byUuid.get(uuid);
    const home = consumer && homeOf(draft, consumer);
    if (!home) return [];
    return {
      action: { kind: 'stop', consumers: [stepConsumer(consumer, home)] },
      wave: 0,
      note: `It cannot move. ${detail}`,
    };
  });
}

/** Its source is alive, whatever the plan's goal. */
function roomStep(move: Move, wave: number): NewStep {
  const step = moveStep(move, wave);
  return { ...step, goal: 'rebalance', note: ['It makes room for a later step.', step.note].filter(Boolean).join(' ') };
}

function roomNotes(steps: readonly NewStep[]): string[] {
  const { length: count } = steps.flatMap(({ goal, action }) => (goal ? movesOf(action) : []));
  return count > 0
    ? [`${plural(count, 'consumer on another host moves', 'consumers on other hosts move')} to make room.`]
    : [];
}

/** Its share on the live host is the older one, so that is the stale one, and the consumer died with its host. */
function twoHostsBlocker(draft: FleetDraft, consumer: Consumer, host: Tree): Blocker {
  const detail = `It also holds ${homeOf(draft, consumer)?.root.name}, but came to ${host.root.name} later, so it has not been evacuated. Remove the older share, and plan again.`;
  return blockerFor(consumer, host, { cause: 'two_hosts', detail });
}

function evacuationNotes(consumers: readonly string[]): string[] {
  if (consumers.length === 0) return [];
  const some = plural(
    consumers.length,
    'consumer holds a live host too, and is',
    'consumers hold live hosts too, and are',
  );
  return [`${some} taken as evacuated: ${firstFew(consumers)}.`];
}
