// Checking and replacing the policy.
import type { PolicyAnswer } from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { badField, Refusal } from '../../../core/ledger/refusal.ts';
import { checkedPolicy, doubtsAbout } from '../../../core/policy/policy-check.ts';
import { withDefaults, type Policy, type PolicyDocument } from '../../../core/policy/policy.ts';
import { BreachFinder } from '../../../core/scheduling/breaches.ts';
import type { ScriptRunner } from '../../../core/scheduling/script-contract.ts';
import type { FieldPath } from '../../../support/field-path.ts';
import { forEachPaced, paced } from '../../../support/pacing.ts';
import { scanMembers } from '../../store/claims/consumer-scans.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { lockPolicy } from '../../store/locks.ts';
import { readRules, savePolicy } from '../../store/scheduling/policy.ts';
import type { Service } from '../service.ts';

const MAX_BREACHES_LISTED = 10_000;

/** It never runs the script in force, so a broken one can always be replaced. */
export async function setPolicy(
  { database, mirror, scripts }: Service,
  author: Author,
  given: PolicyDocument,
): Promise<PolicyAnswer> {
  const policy = await acceptedPolicy(scripts, await mirror.current(), given);
  return database.transaction(async (transaction) => {
    lockPolicy(transaction);
    const before = withDefaults((await readRules(transaction)).policy ?? undefined);
    if (before.generation !== given.generation) {
      throw new Refusal(
        409,
        `The policy is at generation ${before.generation}, not ${given.generation}. Read it again, and make the change on that.`,
        'berth.policy_generation_conflict',
        { field: ['generation'] },
      );
    }
    const after = { ...policy.document, generation: before.generation + 1 };
    savePolicy(transaction, after);
    record(transaction, [{ kind: 'policy.updated', author, before, after }]);
    return after;
  });
}

export async function checkPolicy(
  { database, mirror, scripts }: Service,
  draft: Partial<PolicyDocument>,
): Promise<PolicyAnswer> {
  const fleet = await mirror.current();
  const policy = await acceptedPolicy(scripts, fleet, draft);
  const finder = new BreachFinder(fleet, policy);
  await database.snapshot((snapshot) =>
    forEachPaced(scanMembers(snapshot, fleet, policy.rules), (consumer) => finder.see(consumer)),
  );
  const breaches = await paced(finder.finish());
  return {
    ...policy.document,
    dry_run: true,
    notes: await paced(doubtsAbout(fleet, policy)),
    breach_count: breaches.length,
    breaches: breaches.slice(0, MAX_BREACHES_LISTED),
  };
}

/** Checks the rules, and then the script. `at` is where the document lies in the request's body. */
export async function acceptedPolicy(
  scripts: ScriptRunner,
  fleet: Fleet,
  draft: Partial<PolicyDocument>,
  at: FieldPath = [],
): Promise<Policy> {
  const policy = await paced(
    checkedPolicy(fleet, { ...draft, generation: fleet.latestPolicy.document.generation }, at),
  );
  const { script } = policy.document;
  const fault = script === null ? undefined : await scripts.check(script);
  if (fault !== undefined) throw badField([...at, 'script'], fault, 'berth.bad_script');
  return policy;
}
