// Drain and recover: everything on some hosts goes elsewhere.
import type { Blocker } from '../../api/schemas.ts';
import { firstFew, plural } from '../../support/text.ts';
import { hostOf, named, treesUsedBy } from '../fleet/hosts.ts';
import { isActive, type Tree } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { moveStep, relaxationNotes, stepConsumer, type NewStep, type Proposal } from './actions.ts';
import { BlockerWriter } from './blockers.ts';
import { emptying, evacuate } from './evacuate.ts';
import { blockerFor, homeOf, sortOut, type MoveTerms } from './movers.ts';
import { mayBeStopped } from './plan.ts';

export interface Drain extends MoveTerms {
  readonly hosts: readonly Tree[];
  /** All that hold anything on them. */
  readonly consumers: readonly Consumer[];
  readonly stopBlocked: boolean;
  /** For those on several hosts: the providers that each gained last, if the journal still says. */
  readonly lastGained: ReadonlyMap<string, readonly string[]>;
}

export async function planDrain(draft: FleetDraft, drain: Drain, chooser: Chooser): Promise<Proposal> {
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
  const { moves, blockers: stranded } = await evacuate(draft, movers, chooser, writer);

  const blocked = [...doubled, ...immovable, ...stranded];
  const isStopped = (blocker: Blocker): boolean => drain.stopBlocked && mayBeStopped(blocker);
  const byUuid = new Map(consumers.map((consumer) => [consumer.uuid, consumer]));
  const stops = blocked.filter(isStopped).flatMap(({ consumer: uuid, detail }): NewStep[] => {
    const consumer = byUuid.get(uuid);
    const home = consumer && homeOf(draft, consumer);
    if (!home) return [];
    return [
      {
        action: { kind: 'stop', consumers: [stepConsumer(consumer, home)] },
        wave: 0,
        note: `It cannot move. ${detail}`,
      },
    ];
  });
  return {
    steps: [...moves.map((move) => moveStep(move, 0)), ...stops],
    outline: {
      hosts: hosts.map(named),
      blockers: blocked.filter((each) => !isStopped(each)),
      imbalance: null,
      notes: [...relaxationNotes(moves), ...evacuationNotes(evacuated)],
    },
  };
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
