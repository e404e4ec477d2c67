// Drain and recover: everything on some hosts goes elsewhere.
import type { Consumer } from '../model/consumer.ts';
import { named, treesUsedBy } from '../model/hosts.ts';
import { isActive, type Tree } from '../model/tree.ts';
import type { Board } from '../scheduling/board.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { moveStep, relaxationNotes, stepConsumer, type NewStep, type Proposal } from './actions.ts';
import { BlockerWriter } from './blockers.ts';
import { emptying, evacuate } from './evacuate.ts';
import { homeOf, sortOut, type MoveTerms } from './movers.ts';
import { mayBeStopped, type Blocker } from './plan.ts';

export interface Drain extends MoveTerms {
  readonly hosts: readonly Tree[];
  /** All that hold anything on them. */
  readonly consumers: readonly Consumer[];
  readonly stopBlocked: boolean;
}

export async function planDrain(board: Board, drain: Drain, chooser: Chooser): Promise<Proposal> {
  const { hosts } = drain;
  const emptied = new Set(hosts.map(({ root }) => root.uuid));
  // One that has been evacuated needs no move, though its old share is still there.
  const consumers = drain.consumers.filter(({ allocations }) =>
    treesUsedBy(board.fleet, allocations).some(({ root }) => emptied.has(root.uuid)),
  );
  const open = hosts.filter(isActive);
  for (const host of open) board.setState(host, 'cordoned');
  const writer = new BlockerWriter(chooser.pace);
  writer.closed = emptying(new Set(open.map(({ root }) => root.uuid)), 'being emptied');
  const { movers, blockers: immovable } = await chooser.pace(sortOut(board, consumers, drain));
  const { moves, blockers: stranded } = await evacuate(board, movers, chooser, writer);

  const blocked = [...immovable, ...stranded];
  const isStopped = (blocker: Blocker): boolean => drain.stopBlocked && mayBeStopped(blocker);
  const byUuid = new Map(consumers.map((consumer) => [consumer.uuid, consumer]));
  const stops = blocked.filter(isStopped).map(({ consumer: uuid, detail }): NewStep => {
    const consumer = byUuid.get(uuid)!;
    const action = {
      kind: 'stop',
      host: null,
      consumers: [stepConsumer(consumer, homeOf(board, consumer)!, undefined)],
    } as const;
    return { action, wave: 0, note: `It cannot move. ${detail}` };
  });
  return {
    steps: [...moves.map((move) => moveStep(move, 0)), ...stops],
    outline: {
      hosts: hosts.map(named),
      blockers: blocked.filter((each) => !isStopped(each)),
      imbalance: null,
      notes: relaxationNotes(moves),
    },
  };
}
