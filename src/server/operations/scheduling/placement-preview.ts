// A dry run: the same choice as a placement's, under the policy in force or a draft, with nothing locked or written.
import type { Placements } from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import type { PolicyDocument } from '../../../core/policy/policy.ts';
import { Regrouping } from '../../../core/policy/regrouping.ts';
import type { Rulebook } from '../../../core/policy/rule-groups.ts';
import { decidePlacement, newAmong, placedView, type Settled } from '../../../core/scheduling/decide-placement.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { pacer } from '../../../support/pacing.ts';
import { loadRuleGroups } from '../../store/claims/consumer-scans.ts';
import type { Service } from '../service.ts';
import { chooserFor } from './chooser-for.ts';
import { type Order, quotasFor, resolveOrder } from './order.ts';
import { acceptedPolicy } from './policy.ts';

export async function previewPlacement(
  service: Service,
  order: Order,
  draftPolicy: Partial<PolicyDocument> | undefined,
): Promise<Placements> {
  const { database, mirror, scripts } = service;
  const fleet = await mirror.currentWithGroups();
  const resolved = await resolveOrder(database, fleet, order);
  if (resolved instanceof Refusal) throw resolved;
  const { specs, stored } = resolved;
  const wanted = newAmong(fleet, specs, stored);
  if (wanted instanceof Refusal) throw wanted;

  const draft = new FleetDraft(fleet, draftPolicy ? await rulebookFor(service, fleet, draftPolicy) : fleet);
  const decision = await decidePlacement(
    draft,
    wanted,
    chooserFor(scripts, draft, database, { isExplained: true, allowNewHosts: order.allowNewHosts, pace: pacer() }),
    await quotasFor(database, fleet, wanted),
  );
  if (decision instanceof Refusal) throw decision;
  const settled = new Map<string, Settled>([...stored.values(), ...decision.claims].map((each) => [each.uuid, each]));
  return {
    dry_run: true,
    policy_generation: draft.policy.document.generation,
    placements: specs.map(({ uuid }) => placedView(draft, settled.get(uuid)!)),
    log: decision.log,
  };
}

async function rulebookFor(
  { database, scripts }: Service,
  fleet: Fleet,
  draftPolicy: Partial<PolicyDocument>,
): Promise<Rulebook> {
  const policy = await acceptedPolicy(scripts, fleet, draftPolicy, ['policy']);
  return database.snapshot((snapshot) => loadRuleGroups(snapshot, fleet, new Regrouping(policy)));
}
