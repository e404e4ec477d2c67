// Finds a consumer's best few hosts by walking a HostOrder, and teaches the order what it finds out on the way.
import { labelIn } from '../../support/labels.ts';
import type { SearchPlan } from '../candidates/plan.ts';
import type { Tree } from '../fleet/tree.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { type HostOrder, SHUT } from './host-order.ts';
import type { HostRequest } from './host-request.ts';
import { NO_ROOM, scorerFor, strandedOn } from './measure.ts';
import { costOfTrying, preferenceFor, type RuleConstraint } from './rule-constraints.ts';
import { compare, LEVEL, type Option, Shortlist } from './shortlist.ts';

/** A scan of this many hosts costs about as much as a walk's visit to one. */
const HOSTS_A_VISIT = 64;
/** In a budget's steps. */
const VISIT_STEPS = 8;

/** What a ranking knows of its consumer. */
interface Judge {
  readonly hostRequest: HostRequest;
  readonly constraints: readonly RuleConstraint[];
  readonly plan: SearchPlan;
  /** From the score that the host's load gives. */
  readonly optionFor: (host: Tree, score: number) => Option | undefined;
  readonly fits: (host: Tree) => Generator<void, boolean>;
}

/** Undefined if so many hosts fail for reasons that the order cannot keep, such as a project's limit, that a scan is cheaper. */
export function* walkOrder(
  draft: FleetDraft,
  order: HostOrder,
  count: number,
  { hostRequest, constraints, plan, optionFor, fits }: Judge,
): Generator<void, Option[] | undefined> {
  const { table, fleet } = draft;
  const partOf = (some: readonly RuleConstraint[], host: Tree): number =>
    some.every(({ gates }) => gates.every(({ admits }) => admits(host)))
      ? preferenceFor(some, host, constraints.length)
      : SHUT;
  const located = constraints.filter(({ rule }) => rule.kind === 'locate');
  // Whether a host fits then depends on other hosts too.
  const mayBorrow = plan.slots.some(({ demands }) => fleet.sharers(demands[0]?.resourceClass).length > 0);
  const scoreAt = scorerFor(draft, hostRequest);
  const list = new Shortlist(count);
  const next = order.walk((host) =>
    partOf(
      constraints.filter((each) => treatsCellAlike(each, host)),
      host,
    ),
  );
  let visitsLeft = count + 16 + table.fleetSize / HOSTS_A_VISIT;
  for (let bound; (bound = next());) {
    const { position } = bound;
    const host = table.hosts[position]!;
    const { last } = list;
    if (last && compare({ host, level: LEVEL.active, preference: bound.preference, score: bound.score }, last) > 0)
      break;
    plan.budget.hastenPause(VISIT_STEPS + costOfTrying(constraints));
    if (plan.budget.pauseIsDue()) yield;
    const score = scoreAt(position, NO_ROOM);
    const option = optionFor(host, score);
    const isContender = option && !(last && compare(option, last) > 0);
    const isMisfit = isContender && !(plan.mayAnchor(host.root.uuid) && (yield* fits(host)));
    if (isContender && !isMisfit) list.add(option);
    const isNews = order.lower({
      position,
      preference: isMisfit && !mayBorrow ? SHUT : partOf(located, host),
      score: score - strandedOn(draft, host, hostRequest.amounts).length,
    });
    if (!isNews && --visitsLeft < 0) return undefined;
  }
  return list.sorted();
}

/** A host without the label is a domain of its own. */
function treatsCellAlike({ rule }: RuleConstraint, { root }: Tree): boolean {
  return rule.kind !== 'locate' && rule.across !== undefined && labelIn(root.labels, rule.across) !== undefined;
}
