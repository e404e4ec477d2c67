// Gives the moves that are due their holds. Each is chosen again under the rules, its previewed host first.
import { applyClaims, verdictOf, type ConsumerChange } from '../../../core/ledger/claims.ts';
import { holdUuidFor } from '../../../core/ledger/holds.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { motionsOf } from '../../../core/moves/movers.ts';
import { consumersAndHolds } from '../../../core/plans/actions.ts';
import { reconsider, type Reconsidered, type Situation } from '../../../core/plans/reconsider.ts';
import type { ConsumerStep, Step } from '../../../core/plans/step.ts';
import { isConsumerStep } from '../../../core/plans/step.ts';
import type { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { zip } from '../../../support/collections.ts';
import { pacer } from '../../../support/pacing.ts';
import { readConsumers, readMigrationsOf, type StoredConsumer } from '../../store/claims/consumers.ts';
import { saveLedger, scopeOf, scopeOfConsumers } from '../../store/claims/ledger.ts';
import type { Queryable, Transaction } from '../../store/connection/session.ts';
import type { Author, AuthoredChanges } from '../../store/journal/journal.ts';
import { lockSteps } from '../../store/locks.ts';
import { readPlanHead, type PlanHead } from '../../store/plans/plans.ts';
import { readReserved } from '../../store/plans/reservations.ts';
import { markPending, readSteps, readDue } from '../../store/plans/steps.ts';
import { chooserFor } from '../scheduling/chooser-for.ts';
import { lockChosenHosts, type ChosenHosts } from '../scheduling/chosen-hosts.ts';
import { underRules } from '../scheduling/under-rules.ts';
import type { Service } from '../service.ts';
import { markOver } from './finish-step.ts';

/** Placements in the same groups wait for a round, so it is kept short. */
const STEPS_A_ROUND = 50;
const MAX_FRUITLESS_ROUNDS = 20;

/** Some steps, with their consumers as they were read. */
export interface Batch extends Omit<Situation, 'fleet'> {
  readonly steps: readonly ConsumerStep[];
  readonly consumers: ReadonlyMap<string, StoredConsumer>;
}

interface Round extends Batch {
  readonly author: Author;
  readonly isLast: boolean;
}

/** It may be cut off, or run by several replicas at once: only a step that is still waiting gets a hold. */
export async function holdInRounds(service: Service, author: Author, planId: number): Promise<void> {
  const { database } = service;
  const head = await readPlanHead(database, planId);
  if (!head) return;
  for (
    let fruitless = 0, steps;
    (steps = await readDue(database, planId, ['move', 'stop'], STEPS_A_ROUND)).length > 0;
  ) {
    const round = {
      ...(await readBatch(database, steps.filter(isConsumerStep))),
      author,
      isLast: fruitless === MAX_FRUITLESS_ROUNDS,
    };
    const settled = await underRules(service, {
      subjects: [...round.consumers.values()],
      mayStartHosts: false,
      choose: async (draft, source) => ({ draft, verdicts: await chooseAgain(service, draft, source, head, round) }),
      commit: (transaction, { draft, verdicts }) => commit(transaction, draft, round, verdicts),
    });
    fruitless = settled > 0 ? 0 : fruitless + 1;
  }
}

export async function readBatch(source: Queryable, steps: readonly ConsumerStep[]): Promise<Batch> {
  const uuids = steps.flatMap((step) => step.consumers.map(({ uuid }) => uuid));
  const stored = await readConsumers(source, steps.flatMap(consumersAndHolds));
  const consumers = new Map(stored.map((each) => [each.uuid, each]));
  const migrations = await readMigrationsOf(source, uuids);
  // The hold of a running move is absent once it has given way.
  const held = [...uuids.filter((uuid) => consumers.has(holdUuidFor(uuid))), ...(await readReserved(source, uuids))];
  return { steps, consumers, migrations, inMotion: motionsOf(held, migrations) };
}

/** The draft keeps the holds of those that can still move. */
export function chooseAgain(
  { scripts }: Service,
  draft: FleetDraft,
  source: Queryable,
  plan: PlanHead,
  batch: Batch,
): Promise<Reconsidered[]> {
  const chooser = chooserFor(scripts, draft, source, { pace: pacer() });
  return reconsider(draft, plan, batch.steps, { ...batch, fleet: draft.fleet }, chooser);
}

/** Says how many steps it settled. Each verdict counted on those before it, so it stops at the first that is out of date. */
async function commit(
  transaction: Transaction,
  draft: FleetDraft,
  round: Round,
  verdicts: readonly Reconsidered[],
): Promise<number> {
  lockSteps(transaction);
  const steps = await readSteps(
    transaction,
    round.steps.map(({ id }) => id),
  );
  const ready = verdicts.filter((verdict) => 'action' in verdict);
  const hosts = await lockChosenHosts(
    transaction,
    draft,
    ready.flatMap(({ choices }) => choices),
    [scopeOf(ready.flatMap(({ holds }) => holds)), scopeOfConsumers(steps.flatMap(consumersAndHolds))],
  );
  const history: AuthoredChanges[] = [];
  let settled = 0;
  for (const [step, verdict] of zip(steps, verdicts)) {
    if (step.state !== 'waiting') break;
    const changes = take(hosts, round, step, verdict);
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
  saveLedger(transaction, hosts.ledger, history);
  return settled;
}

function take(
  { ledger, changeUnder }: ChosenHosts,
  round: Round,
  step: Step,
  verdict: Reconsidered,
): ConsumerChange[] | Refusal {
  const changed = consumersAndHolds(step).find(
    (uuid) => ledger.read.consumers.get(uuid)?.revision !== round.consumers.get(uuid)?.revision,
  );
  if (changed) return new Refusal(409, `Consumer ${changed} keeps changing.`);
  if (!('action' in verdict)) return [];
  return changeUnder(verdict.choices) ?? verdictOf(() => applyClaims(ledger, verdict.holds));
}
