// Whether the steps of a preview still make sense when their turn comes, and what they become if the fleet has changed.
import { compareText, describeAmounts, firstFew } from '../../support/text.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Claim } from '../ledger/claims.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { allocationsOf, amountsOf } from '../ledger/consumer.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { residentFor } from '../scheduling/host-request.ts';
import type { Choice } from '../scheduling/solver.ts';
import { moveAction, relaxationIn } from './actions.ts';
import { holderOfSource, isStillThere, type Whereabouts } from './arrival.ts';
import { BlockerWriter } from './blockers.ts';
import { moveUnit, type Move } from './evacuate.ts';
import { sortOut, type MoveTerms } from './movers.ts';
import type { Action, Ending, Outline, PlanSummary, Step, StepConsumer } from './plan.ts';

export type Reconsidered =
  | Ending
  | {
      readonly action: Action;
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
  steps: readonly Step[],
  situation: Situation,
  chooser: Chooser,
): Promise<Reconsidered[]> {
  const emptied = new Set(plan.outline.hosts.map(({ uuid }) => uuid));
  const terms = {
    assumeSameResources: plan.request.assume_same_resources ?? false,
    isRecovery: plan.goal === 'recover',
    inMotion: situation.inMotion,
  };
  const writer = new BlockerWriter(chooser.pace);
  const verdicts: Reconsidered[] = [];
  for (const step of steps) {
    const present = step.consumers.filter((each) => isStillThere(situation, each));
    const current = present.map((each) => holderOfSource(situation, each)!);
    const sources = new Map(present.map(({ uuid, from }) => [uuid, from.uuid]));
    const isSource = ({ uuid }: Consumer, { root }: Tree): boolean => sources.get(uuid) === root.uuid;
    const { movers, blockers } = await chooser.pace(sortOut(draft, current, { ...terms, isSource }));
    if (present.length === 0)
      verdicts.push({ state: 'cancelled', note: 'It has been released or moved since the preview.' });
    else if (step.kind === 'stop') verdicts.push({ action: step, note: step.note, choices: [], holds: [] });
    else if (blockers[0])
      verdicts.push({ state: 'failed', note: `${blockers[0].consumer} can no longer move. ${blockers[0].detail}` });
    else {
      const unit = movers.map((mover, index) => {
        const preferred = present[index]!.to!.uuid;
        // A rebalance chose that very host for a reason. A drain needs any.
        const only = ({ root }: Tree): boolean =>
          plan.goal === 'rebalance' ? root.uuid === preferred : !emptied.has(root.uuid);
        return { ...mover, hostRequest: { ...mover.hostRequest, preferred, only } };
      });
      const verdict = await moveUnit(draft, unit, chooser);
      if (verdict.kind === 'chosen') verdicts.push(ready({ unit, choices: verdict.choices }, present));
      else {
        const [blocker] = await writer.write(draft, { unit, verdict });
        verdicts.push({ state: 'failed', note: `${present[0]!.to!.name} can no longer take it. ${blocker!.detail}` });
      }
    }
  }
  return verdicts;
}

function ready(move: Move, previewed: readonly StepConsumer[]): Reconsidered {
  const action = moveAction(move);
  const holds = move.unit.map(({ consumer: { userId }, hostRequest }, index) => ({
    ...residentFor(hostRequest, move.choices[index]!.allocations),
    userId,
    expectedGeneration: null,
  }));
  const [before, after] = [previewed, action.consumers].map((consumers) =>
    firstFew(consumers.map(describeDestination)),
  );
  return {
    action,
    holds,
    choices: move.choices,
    note:
      [before !== after && `Planned again: ${after}, not ${before}.`, relaxationIn(move)].filter(Boolean).join(' ') ||
      null,
  };
}

function describeDestination({ to, to_allocations: holdings }: StepConsumer): string {
  const amounts = Object.entries(amountsOf(allocationsOf(holdings!))).toSorted(([a], [b]) => compareText(a, b));
  return `${to!.name} (${describeAmounts(Object.fromEntries(amounts))})`;
}
