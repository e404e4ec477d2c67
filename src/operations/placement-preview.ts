// A dry run: the same choice as a placement's, under the policy in force or a draft, with nothing locked or written.
import type { Fleet } from '../model/fleet.ts';
import type { PolicyDocument } from '../model/policy.ts';
import { Refusal } from '../model/refusal.ts';
import { RuleGroups, type Rulebook } from '../model/rule-groups.ts';
import type { Placements } from '../scheduling/answers.ts';
import { Board } from '../scheduling/board.ts';
import { draftFor, newAmong, placedView, type Settled } from '../scheduling/order.ts';
import { checkedPolicy } from '../scheduling/policy-check.ts';
import { loadRuleGroups } from '../store/consumer-scans.ts';
import { readConsumers } from '../store/consumers.ts';
import { paced, pacer } from '../support/pacing.ts';
import { chooserFor } from './chooser-for.ts';
import type { Order } from './placements.ts';
import { checkScript } from './policy.ts';
import type { Service } from './service.ts';

export async function previewPlacement(
  service: Service,
  { applicants, allowNewHosts }: Order,
  draftPolicy: Partial<PolicyDocument> | undefined,
): Promise<Placements> {
  const { database, mirror, scripts } = service;
  const stored = await readConsumers(
    database,
    applicants.map(({ uuid }) => uuid),
  );
  const fleet = await mirror.current();
  const wanted = newAmong(fleet, applicants, new Map(stored.map((consumer) => [consumer.uuid, consumer])));
  if (wanted instanceof Refusal) throw wanted;

  const board = new Board(fleet, draftPolicy ? await rulebookFor(service, fleet, draftPolicy) : fleet);
  const draft = await draftFor(
    board,
    wanted,
    chooserFor(scripts, board, database, { reason: 'new', allowNewHosts, pace: pacer() }),
  );
  if (draft instanceof Refusal) throw draft;
  const settled = new Map<string, Settled>([...stored, ...draft.claims].map((each) => [each.uuid, each]));
  return {
    dry_run: true,
    policy_generation: board.policy.document.generation,
    placements: applicants.map(({ uuid }) => placedView(board, settled.get(uuid)!)),
    log: draft.log,
  };
}

async function rulebookFor(
  { database, scripts }: Service,
  fleet: Fleet,
  draft: Partial<PolicyDocument>,
): Promise<Rulebook> {
  const policy = await paced(
    checkedPolicy(fleet, { ...draft, generation: fleet.policy.document.generation }, ['policy']),
  );
  await checkScript(scripts, policy, ['policy']);
  const rulebook = { policy, groups: new RuleGroups() };
  await database.snapshot((snapshot) => loadRuleGroups(snapshot, fleet, rulebook));
  return rulebook;
}
