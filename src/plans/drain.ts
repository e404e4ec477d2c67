// Drain and recover: everything on some hosts goes elsewhere.
import type { Consumer } from '../model/consumer.ts';
import { named } from '../model/hosts.ts';
import { isActive, type Tree } from '../model/tree.ts';
import type { Board } from '../scheduling/board.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { moveAction, stepConsumer, type NewStep, type Proposal } from './actions.ts';
import { BlockerWriter } from './blockers.ts';
import { emptying, evacuate } from './evacuate.ts';
import { homeOf, sortOut, type MoveTerms } from './movers.ts';
import type { Blocker } from './plan.ts';

export interface Drain extends MoveTerms {
  readonly hosts: readonly Tree[];
  /** All that hold anything on them. */
  readonly consumers: readonly Consumer[];
  readonly stopBlocked: boolean;
}

export async function planDrain(board: Board, drain: Drain, chooser: Chooser): Promise<Proposal> {
  const { hosts, consumers } = drain;
  const open = hosts.filter(isActive);
  for (const host of open) board.setState(host, 'cordoned');
  const writer = new BlockerWriter(chooser.pace);
  writer.closed = emptying(new Set(open.map(({ root }) => root.uuid)), 'being emptied');
  const { movers, blockers: immovable } = await chooser.pace(sortOut(board, consumers, drain));
  const { moves, blockers: stranded } = await evacuate(board, movers, chooser, writer);

  const blocked = [...immovable, ...stranded];
  // One that is between two hosts is somebody else's to settle.
  const isStopped = ({ cause }: Blocker): boolean => drain.stopBlocked && cause !== 'in_motion';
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
    steps: [...moves.map((move) => ({ action: moveAction(move), wave: 0, note: null })), ...stops],
    outline: {
      hosts: hosts.map(named),
      blockers: blocked.filter((each) => !isStopped(each)),
      imbalance: null,
      notes: [],
    },
  };
}
