// The hosts that one consumer could take on the draft as it stands, the best first.
import type { ChoiceExplanation } from '../../api/schemas.ts';
import type { Budget } from '../candidates/budget.ts';
import { SearchPlan } from '../candidates/plan.ts';
import { allocationsIn } from '../candidates/slots.ts';
import type { Gate } from '../candidates/stages.ts';
import { is } from '../candidates/stages.ts';
import type { Candidate, TreeSearch } from '../candidates/tree-search.ts';
import { homesAmong } from '../fleet/hosts.ts';
import { isActive, isDisabled, type Tree } from '../fleet/tree.ts';
import type { Allocation } from '../ledger/consumer.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { isStarting, type Growth } from './growth.ts';
import { limitGates } from './host-limits.ts';
import type { HostOrder } from './host-order.ts';
import type { HostRequest } from './host-request.ts';
import { NO_ROOM, scoreParts, scorerFor, strandedOn } from './measure.ts';
import { withOrder } from './order-cache.ts';
import { walkOrder } from './order-walk.ts';
import { providerOrder } from './provider-order.ts';
import { constraintsOf, costOfTrying, preferenceFor, type RuleConstraint, gateName } from './rule-constraints.ts';
import { tierOf } from './tiers.ts';
import { compare, LEVEL, type Option, Shortlist } from './shortlist.ts';

export { LEVEL, type Option };

/** What building a ranking costs, in the budget's steps. */
export const RANKING_STEPS = 200;

export class Ranking {
  readonly hostRequest: HostRequest;
  readonly constraints: readonly RuleConstraint[];
  readonly #gates: readonly Gate[];
  readonly #draft: FleetDraft;
  readonly #plan: SearchPlan;
  readonly #growth: Growth | undefined;

  constructor(draft: FleetDraft, hostRequest: HostRequest, budget: Budget, growth: Growth | undefined) {
    budget.spend(RANKING_STEPS);
    this.hostRequest = hostRequest;
    this.constraints = constraintsOf(draft, hostRequest.subject);
    this.#gates = [
      ...(hostRequest.ignoresRules ? [] : this.constraints.flatMap(({ gates }) => gates)),
      ...limitGates(draft, hostRequest),
      ...(hostRequest.staysTogether ? togetherGates(this.constraints) : []),
    ];
    this.#draft = draft;
    this.#growth = growth;
    // The plan keeps the sharing providers as it finds them: with the room that a mover has on them already.
    const mark = draft.mark();
    draft.count(hostRequest.shares ?? [], -1);
    this.#plan = new SearchPlan(draft.fleet, hostRequest.request, budget, draft.overlay);
    draft.rollBack(mark);
  }

  /** A short list costs about the same on a fleet of any size. */
  *best(count: number): Generator<void, Option[]> {
    const preferred = count === 1 && (yield* this.#preferredOption());
    if (preferred) return [preferred];
    const walked =
      count < Infinity && this.#isOrdinary()
        ? yield* withOrder(this.#draft, this.hostRequest, this.constraints, (order) => this.#walk(order, count))
        : undefined;
    const list = walked ?? (yield* this.#scan(count));
    if (this.#plan.budget.pauseIsDue()) yield;
    return list.length < count ? [...list, ...(yield* this.#newHosts())].slice(0, count) : list;
  }

  /** Gives the ways to hold the request on a host, one a call, and then undefined. */
  waysOn(host: Tree): () => Generator<void, Allocation[] | undefined> {
    const search = this.#plan.searchIn(host, providerOrder(this.#draft, this.hostRequest, this.#plan.slots));
    return () => this.#nextWay(host, search);
  }

  /** The first rule that shuts a host out. */
  gateAgainst(host: Tree): Gate | undefined {
    return this.#gates.find(({ admits }) => !admits(host));
  }

  /** The names of the rules that a host does not keep. */
  relaxedOn(host: Tree): string[] {
    return this.constraints.filter(({ roomOn }) => roomOn(host) <= 0).map(({ rule }) => rule.name);
  }

  standingOf(host: Tree): Pick<ChoiceExplanation, 'tiers' | 'relaxed' | 'score' | 'parts' | 'strands'> {
    const located = this.constraints.flatMap(({ rule }) => (rule.kind === 'locate' ? rule : []));
    return {
      tiers: Object.fromEntries(located.map((rule) => [rule.name, tierOf(rule, host) + 1])),
      relaxed: this.relaxedOn(host),
      ...scoreParts(this.#draft, this.hostRequest, host),
    };
  }

  /** It comes before all others, so if it will do they need no look. */
  *#preferredOption(): Generator<void, Option | undefined> {
    const { preferred } = this.hostRequest;
    const host = preferred === undefined ? undefined : this.#draft.table.find(preferred);
    const option = host && this.#optionFor(host, scoreParts(this.#draft, this.hostRequest, host).score);
    return option && (yield* this.#fits(host)) ? option : undefined;
  }

  /** Whether it may take any of the fleet's active hosts and no other, which are the hosts that an order has. */
  #isOrdinary(): boolean {
    const { pinned, preferred, ignoresState, ignoresRules } = this.hostRequest;
    const { hosts, fleetSize } = this.#draft.table;
    const isNarrowed = (pinned ?? preferred ?? this.constraints.find((each) => each.hosts)) !== undefined;
    return !(isNarrowed || ignoresState || ignoresRules || this.#growth) && hosts.length === fleetSize;
  }

  #walk(order: HostOrder, count: number): Generator<void, Option[] | undefined> {
    return walkOrder(this.#draft, order, count, {
      hostRequest: this.hostRequest,
      constraints: this.constraints,
      plan: this.#plan,
      optionFor: (host, score) => this.#optionFor(host, score - this.#drawbackOf(host)),
      fits: (host) => this.#fits(host),
    });
  }

  /** Only a host that would make the list is searched, so a short list costs little more than a look at the scores. */
  *#scan(count: number): Generator<void, Option[]> {
    const nextContender = this.#contenders();
    const list = new Shortlist(count);
    for (let option; (option = nextContender(list.last));) {
      if (option === 'pause') yield;
      else if (this.#plan.fitsRootOf(option.host) ?? (yield* this.#fits(option.host))) list.add(option);
    }
    return list.sorted();
  }

  /** Each call goes on to the next host that ranks above `last`, and asks the cheapest questions first. */
  #contenders(): (last: Option | undefined) => Option | 'pause' | undefined {
    const { table } = this.#draft;
    const { budget } = this.#plan;
    const ruleCost = costOfTrying(this.constraints);
    const scoreAt = scorerFor(this.#draft, this.hostRequest);
    const { pinned: sole } = this.hostRequest;
    const pinned = (sole === undefined ? this.constraints.find(({ hosts }) => hosts)?.hosts : [sole])
      ?.flatMap((uuid) => table.positionOf(uuid) ?? [])
      .toSorted((a, b) => a - b);
    const size = pinned?.length ?? table.hosts.length;
    const topLevel = this.hostRequest.preferred === undefined ? LEVEL.active : LEVEL.preferred;
    let index = 0;
    budget.spend(size >> 2);
    return (last) => {
      // Nothing but a better score, or an earlier name, can beat a host that is as preferred as any can be.
      const floor = last?.level === topLevel && last.preference === 0 ? last.score : NO_ROOM;
      while (index < size) {
        if (budget.pauseIsDue()) return 'pause';
        const position = pinned ? pinned[index++]! : index++;
        const score = scoreAt(position, floor);
        if (score < floor || score === NO_ROOM) continue;
        // The fleet's own hosts come in the order of their names, and are known to its indexes.
        if (position < table.fleetSize && (score === floor || !this.#plan.mayAnchor(table.uuids[position]!))) continue;
        const host = table.hosts[position]!;
        const option = this.#optionFor(host, score - this.#drawbackOf(host));
        budget.hastenPause(ruleCost);
        if (option && !(last && compare(option, last) > 0)) return option;
      }
      return undefined;
    };
  }

  /** Each whole number outweighs any load. */
  #drawbackOf(host: Tree): number {
    const { amounts, avoids } = this.hostRequest;
    const { length: strands } = strandedOn(this.#draft, host, amounts);
    return avoids ? 2 * strands + Number(avoids(host)) : strands;
  }

  #optionFor(host: Tree, score: number): Option | undefined {
    const isOpen = isActive(host) || (this.#growth !== undefined && isStarting(host));
    const isClosed = (!isOpen || isDisabled(host)) && !this.hostRequest.ignoresState;
    if (isClosed || this.gateAgainst(host) || this.hostRequest.only?.(host) === false) return undefined;
    const level =
      host.root.uuid === this.hostRequest.preferred ? LEVEL.preferred : isActive(host) ? LEVEL.active : LEVEL.starting;
    return { host, level, score, preference: preferenceFor(this.constraints, host) };
  }

  *#newHosts(): Generator<void, Option[]> {
    const options: (Option & { cost: number })[] = [];
    for (const { template, host, fault } of this.#growth?.offers(this.#draft) ?? []) {
      const option = !fault && this.#optionFor(host, 0);
      if (option && (yield* this.#fits(host))) options.push({ ...option, level: LEVEL.new, cost: template.cost });
    }
    return options.toSorted((a, b) => a.cost - b.cost || a.preference - b.preference);
  }

  *#fits(host: Tree): Generator<void, boolean> {
    if (this.#plan.budget.pauseIsDue()) yield;
    return (yield* this.#nextCandidate(host, this.#plan.searchIn(host))) !== undefined;
  }

  *#nextWay(host: Tree, search: TreeSearch | undefined): Generator<void, Allocation[] | undefined> {
    const candidate = yield* this.#nextCandidate(host, search);
    return candidate && allocationsIn(this.#plan.slots, candidate);
  }

  /** A candidate that borrows everything would not be on this host at all. */
  *#nextCandidate(host: Tree, search: TreeSearch | undefined): Generator<void, Candidate | undefined> {
    for (;;) {
      const found = search?.next() ?? 'done';
      if (found === 'done') return undefined;
      if (found === 'pause') yield;
      else if (homesAmong(found.filter((_, index) => this.#plan.slots[index]!.demands.length > 0)).includes(host))
        return found;
    }
  }
}

function togetherGates(constraints: readonly RuleConstraint[]): Gate[] {
  return constraints.flatMap(({ rule, roomOn }) =>
    rule.kind === 'together'
      ? { constraint: gateName(rule), reason: is('away from its group'), admits: (host) => roomOn(host) > 0 }
      : [],
  );
}
