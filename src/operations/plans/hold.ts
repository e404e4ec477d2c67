// Gives the moves that are due their holds. Each is chosen again under the rules, its previewed host first.
import { applyClaims, verdictOf, type ConsumerChange } from '../../model/claims.ts';
import { Refusal } from '../../model/refusal.ts';
import { consumersAndHolds } from '../../plans/actions.ts';
import { reconsider, type Reconsidered } from '../../plans/reconsider.ts';
import type { Board } from '../../scheduling/board.ts';
import { closedAmong, rootsUnder } from '../../scheduling/order.ts';
import { readConsumers, type StoredConsumer } from '../../store/consumers.ts';
import type { Author } from '../../store/journal.ts';
import { lockLedger, saveLedger, scopeOf, type AuthoredChanges, type LockedLedger } from '../../store/ledger.ts';
import { lockSteps } from '../../store/locks.ts';
import { readPlanHead } from '../../store/plans.ts';
import type { Transaction } from '../../store/session.ts';
import { markPending, readHoldable, readSteps, type StoredStep } from '../../store/steps.ts';
import { chooserFor } from '../chooser-for.ts';
import { pacer } from '../pacing.ts';
import type { Service } from '../service.ts';
import { underRules } from '../under-rules.ts';
import { markOver } from './endings.ts';

/** Placements in the same groups wait for a round, so it is kept short. */
const STEPS_A_ROUND = 50;
const MAX_FRUITLESS_ROUNDS = 20;

interface Round {
  readonly author: Author;
  readonly steps: readonly StoredStep[];
  readonly consumers: ReadonlyMap<string, StoredConsumer>;
  readonly isLast: boolean;
}

/** It may be cut off, or run by several replicas at once: only a step that is still waiting gets a hold. */
export async function holdDueSteps(service: Service, author: Author, planId: number): Promise<void> {
  const { database, scripts } = service;
  for (let fruitless = 0, steps; (steps = await readHoldable(database, planId, STEPS_A_ROUND)).length > 0;) {
    const plan = (await readPlanHead(database, planId))!;
    const stored = await readConsumers(database, steps.flatMap(consumersAndHolds));
    const round = {
      author,
      steps,
      consumers: new Map(stored.map((each) => [each.uuid, each])),
      isLast: fruitless === MAX_FRUITLESS_ROUNDS,
    };
    const settled = await underRules(service, {
      subjects: stored,
      mayStartHosts: false,
      choose: async (board, source) => {
        const chooser = chooserFor(scripts, board, source, {
          reason: plan.goal === 'rebalance' ? 'rebalance' : 'evacuation',
          pace: pacer(),
        });
        return { board, verdicts: await reconsider(board, plan, round.steps, round.consumers, chooser) };
      },
      commit: (transaction, { board, verdicts }) => commit(transaction, board, round, verdicts),
    });
    fruitless = settled > 0 ? 0 : fruitless + 1;
  }
}

/** Says how many steps it settled. Each verdict counted on those before it, so it stops at the first that is out of date. */
async function commit(
  transaction: Transaction,
  board: Board,
  round: Round,
  verdicts: readonly Reconsidered[],
): Promise<number> {
  lockSteps(transaction);
  const steps = await readSteps(
    transaction,
    round.steps.map(({ id }) => id),
  );
  const ready = verdicts.filter((verdict) => 'action' in verdict);
  const roots = rootsUnder(
    board,
    ready.flatMap(({ choices }) => choices),
  );
  const ledger = await lockLedger(transaction, [
    scopeOf(ready.flatMap(({ holds }) => holds)),
    { consumers: steps.flatMap(consumersAndHolds), providers: roots, resourceClasses: [] },
  ]);
  const history: AuthoredChanges[] = [];
  let settled = 0;
  for (const [index, step] of steps.entries()) {
    const verdict = verdicts[index]!;
    if (step.state !== 'waiting') break;
    const changes = take(board, ledger, round, step, verdict);
    if (changes instanceof Refusal && !round.isLast) break;
    if (changes instanceof Refusal)
      markOver(transaction, round.author, step, { state: 'failed', note: changes.message });
    else if (!('action' in verdict)) markOver(transaction, round.author, step, verdict);
    else {
      history.push({
        author: { ...round.author, cause: `Step ${step.id} of plan ${step.plan} holds its destination.` },
        changes,
      });
      markPending(transaction, step.id, verdict.action, verdict.note);
    }
    settled++;
  }
  saveLedger(transaction, ledger, history);
  return settled;
}

function take(
  board: Board,
  ledger: LockedLedger,
  round: Round,
  step: StoredStep,
  verdict: Reconsidered,
): ConsumerChange[] | Refusal {
  const changed = consumersAndHolds(step).find(
    (uuid) => ledger.read.consumers.get(uuid)?.revision !== round.consumers.get(uuid)?.revision,
  );
  if (changed) return new Refusal(409, `Consumer ${changed} keeps changing.`);
  if (!('action' in verdict)) return [];
  return closedAmong(board, ledger, verdict.choices, ['active']) ?? verdictOf(() => applyClaims(ledger, verdict.holds));
}
