// Whether the steps of a preview still make sense when their turn comes, and what they become if the fleet has changed.
import type { PlanSummary } from '../../api/schemas.ts';
import { nameOf } from '../../support/labels.ts';
import { compareText, describeAmounts, firstFew } from '../../support/text.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Claim } from '../ledger/claims.ts';
import { allocationsOf, amountsOf } from '../ledger/consumer.ts';
import { type Move, moveOf, moveUnit } from '../moves/move.ts';
import { sortOut, type MoveTerms } from '../moves/movers.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { residentFor } from '../scheduling/host-request.ts';
import type { Choice } from '../scheduling/solver.ts';
import { moveAction, relaxationIn } from './actions.ts';
import { holderOfSource, isStillThere, type Whereabouts } from './arrival.ts';
import { BlockerWriter } from './blockers.ts';
import type { Outline } from './plan.ts';
import {
  type ConsumerStep,
  type Ending,
  keeping,
  type MoveAction,
  type MovedConsumer,
  type StopAction,
} from './step.ts';

export type Reconsidered =
  | Ending
  | {
      readonly action: MoveAction | StopAction;
      readonly note: string | null;
      readonly choices: readonly Choice[];
      readonly holds: readonly Claim[];
    };

type Terms = Pick<PlanSummary, 'goal' | 'request'> & { readonly outline: Outline };

/** The consumers that some steps name, as they are now. */
export interface Situation extends Whereabouts {
  readonly inMotion: MoveTerms['inMotion'];
}

export async function reconsider(
  draft: FleetDraft,
  plan: Terms,
  steps: readonly ConsumerStep[],
  situation: Situation,
  chooser: Chooser,
): Promise<Reconsidered[]> {
  const writer = new BlockerWriter(chooser.pace);
  // Most of a roll's hosts are in service, and those of its batch are cordoned.
  const emptied = new Set(plan.goal === 'roll' ? [] : plan.outline.hosts.map(({ uuid }) => uuid));
  const verdicts: Reconsidered[] = [];
  for (const step of steps) {
    const left = keeping(step, (each) => isStillThere(situation, each));
    if (left.consumers.length === 0)
      verdicts.push({ state: 'cancelled', note: 'It has been released or moved since the preview.' });
    else if (left.kind !== 'move')
      verdicts.push({
        action: { kind: left.kind, consumers: step.consumers },
        note: step.note,
        choices: [],
        holds: [],
      });
    else
      verdicts.push(
        await reconsiderMove(draft, { ...plan, goal: step.goal, emptied }, left.consumers, situation, chooser, writer),
      );
  }
  return verdicts;
}

async function reconsiderMove(
  draft: FleetDraft,
  { goal, request, emptied }: Terms & { readonly emptied: ReadonlySet<string> },
  previewed: readonly MovedConsumer[],
  situation: Situation,
  chooser: Chooser,
  writer: BlockerWriter,
): Promise<Reconsidered> {
  const byUuid = new Map(previewed.map((each) => [each.uuid, each]));
  const current = previewed.flatMap((each) => holderOfSource(situation, each) ?? []);
  const terms: MoveTerms = {
    assumeSameResources: request.assume_same_resources ?? false,
    isRecovery: goal === 'recover',
    reason: goal === 'rebalance' ? 'rebalance' : 'evacuation',
    inMotion: situation.inMotion,
    isSource: ({ uuid }, { root }) => byUuid.get(uuid)?.from.uuid === root.uuid,
  };
  const { movers, blockers } = await chooser.pace(sortOut(draft, current, terms));
  if (blockers[0]) {
    const { consumer: uuid, labels, detail } = blockers[0];
    return { state: 'failed', note: `${nameOf({ uuid, labels })} can no longer move. ${detail}` };
  }
  const unit = movers.map((mover) => {
    const preferred = byUuid.get(mover.consumer.uuid)?.to.uuid;
    // A rebalance chose that very host for a reason. A drain needs any.
    const only = ({ root }: Tree): boolean =>
      goal === 'rebalance' ? root.uuid === preferred : !emptied.has(root.uuid);
    return { ...mover, hostRequest: { ...mover.hostRequest, preferred, only } };
  });
  const verdict = await moveUnit(draft, unit, chooser);
  if (verdict.kind === 'chosen') return ready(moveOf(unit, verdict.choices), previewed);
  const [blocker] = await writer.write(draft, { unit, verdict });
  return { state: 'failed', note: `${previewed[0]?.to.name} can no longer take it. ${blocker?.detail}` };
}

function ready(move: Move, previewed: readonly MovedConsumer[]): Reconsidered {
  const action = moveAction(move);
  const holds = move.map(({ consumer: { userId }, hostRequest, choice }) => ({
    ...residentFor(hostRequest, choice.allocations),
    userId,
    expectedGeneration: null,
  }));
  const [before, after] = [previewed, action.consumers].map((consumers) =>
    firstFew(consumers.map(describeDestination)),
  );
  return {
    action,
    holds,
    choices: move.map(({ choice }) => choice),
    note:
      [before !== after && `Planned again: ${after}, not ${before}.`, relaxationIn(move)].filter(Boolean).join(' ') ||
      null,
  };
}

function describeDestination({ to, toAllocations }: MovedConsumer): string {
  const amounts = Object.entries(amountsOf(allocationsOf(toAllocations))).toSorted(([a], [b]) => compareText(a, b));
  return `${to.name} (${describeAmounts(Object.fromEntries(amounts))})`;
}
