// How a choice stays true to the rules while other replicas choose too.
import type { Subject } from '../../../core/labels/selection.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { GROWTH_LOCK, ruleLocksOf } from '../../../core/policy/rule-locks.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { pacer } from '../../../support/pacing.ts';
import type { Queryable, Transaction } from '../../store/connection/session.ts';
import { lockRules } from '../../store/locks.ts';
import type { Replica } from '../replica.ts';

const MAX_ATTEMPTS = 10;
/** A choice that takes longer is never made under locks, and is tried this often. */
const SLOW_CHOICE = { ms: 5000, attempts: 3 };

export interface RuledWork<Choices, Result> {
  readonly subjects: readonly Subject[];
  readonly mayStartHosts: boolean;
  /** Both may run more than once, so they must change nothing but their arguments. */
  readonly choose: (draft: FleetDraft, source: Queryable) => Promise<Choices>;
  readonly commit: (transaction: Transaction, choices: Choices) => Promise<Result>;
}

/**
 * Chooses on the fleet in memory with no lock held, since a search or a script may be slow. Then it locks the
 * consumers' groups, so that nobody else can place a member, and catches up. If nothing has changed under those
 * locks, the choice is the one it would make now. Otherwise it chooses again while it holds them, so it cannot conflict again.
 *
 * Room and the hosts themselves are not covered: their writers take no such lock. The commit checks them on locked rows.
 */
export async function underRules<Choices, Result>(
  { database, mirror }: Replica,
  work: RuledWork<Choices, Result>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    const fleet = await mirror.currentWithGroups();
    const { policy } = fleet;
    const locks = [
      ...(await pacer()(ruleLocksOf(policy, work.subjects))),
      ...(work.mayStartHosts ? [GROWTH_LOCK] : []),
    ];
    const changesSeen = fleet.changes.under(locks);
    const startMs = performance.now();
    const early = await work.choose(new FleetDraft(fleet), database);
    const isSlow = performance.now() - startMs > SLOW_CHOICE.ms;
    const done = await database.transaction(async (transaction) => {
      await lockRules(transaction, locks);
      // Another policy may need other locks.
      if ((await mirror.currentWithin(transaction)) !== fleet || fleet.latestPolicy !== policy) return undefined;
      const isStillGood = fleet.changes.under(locks) === changesSeen;
      if (!isStillGood && isSlow) return undefined;
      const choices = isStillGood ? early : await work.choose(new FleetDraft(fleet), transaction);
      return { result: await work.commit(transaction, choices) };
    });
    if (done) return done.result;
    if (attempt >= (isSlow ? SLOW_CHOICE.attempts : MAX_ATTEMPTS)) {
      throw tooBusy(`The policy, the labels or the rule groups changed during each of ${attempt} attempts to choose`);
    }
  }
}

export function tooBusy(why: string): Refusal {
  return new Refusal(503, `${why}. Try again shortly.`, 'berth.overloaded');
}
