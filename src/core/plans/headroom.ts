// How many more of a request fit under the rules. It fills each active host in turn on a draft, many at a time.
import type { Headroom } from '../../api/schemas.ts';
import { addTo, groupBy, sortedBy, sumOf, entryOf } from '../../support/collections.ts';
import { compareText, plural } from '../../support/text.ts';
import { Budget, MAX_STEPS } from '../candidates/budget.ts';
import { explain } from '../candidates/explain.ts';
import { SearchPlan } from '../candidates/plan.ts';
import type { CandidateRequest } from '../candidates/request.ts';
import { namesUsedBy } from '../candidates/request.ts';
import { shortagesIn } from '../candidates/shortages.ts';
import { allocationsIn } from '../candidates/slots.ts';
import { DISABLED_GATE, STATE_GATES, withoutAmounts } from '../candidates/stages.ts';
import { takesWork, type Tree } from '../fleet/tree.ts';
import type { Subject } from '../labels/selection.ts';
import type { Allocation } from '../ledger/consumer.ts';
import { freeIn } from '../ledger/inventory.ts';
import type { Provider } from '../ledger/provider.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { hostRequestFor } from '../scheduling/host-request.ts';
import { documentOf } from '../scheduling/request-document.ts';
import { type RuleConstraint, constraintsOf, domainOf } from '../scheduling/rule-constraints.ts';
import { learnTiers } from '../scheduling/tiers.ts';

/** Each round builds its host anew. */
const STEPS_TO_COPY_A_PROVIDER = 10;

/** Consumers that are all alike. */
export interface Newcomers {
  readonly request: CandidateRequest;
  readonly subject: Subject;
}

export interface Tally {
  readonly count: number;
  /** By the host's UUID, for those that take any. */
  readonly byHost: ReadonlyMap<string, number>;
  /** The number of hosts on which each class, and each rule, ends it. */
  readonly classes: ReadonlyMap<string, number>;
  readonly rules: ReadonlyMap<string, number>;
}

/** It uses the draft up. */
export function* countMore(draft: FleetDraft, newcomers: Newcomers): Generator<void, Tally> {
  yield* learnTiers(draft, newcomers.subject);
  const constraints = constraintsOf(draft, newcomers.subject);
  const counter = new Counter(draft, newcomers.request, constraints);
  // Those that must stay together all go to one place, so it is the best place that counts.
  const togethers = constraints.flatMap(({ rule }) => (rule.kind === 'together' && rule.strict ? rule : []));
  const places = groupBy(draft.table.hosts.filter(takesWork), (host) =>
    togethers.map(({ across }) => domainOf(host, across)).join('\n'),
  );
  let best: Tally | undefined;
  for (const hosts of places.values()) {
    const tally = yield* counter.fillAll(hosts, places.size > 1);
    if (!best || tally.count > best.count) best = tally;
  }
  return best ?? (yield* counter.fillAll([], false));
}

/** `draft` is the one that was counted on. */
export function* describeTally(
  draft: FleetDraft,
  { request, subject }: Newcomers,
  tally: Tally,
): Generator<void, Headroom> {
  const { count, byHost, classes, rules } = tally;
  // Of two that end it on as many hosts, the one with less left over would have done so alone.
  const { amounts } = hostRequestFor(subject, documentOf(request));
  const leftOver = (name: string): number =>
    sumOf(draft.table.column(name).free.filter((_, position) => takesWork(draft.table.hosts[position]!))) /
    amounts[name]!;
  const ranked = [...classes].toSorted(
    ([a, first], [b, second]) => second - first || leftOver(a) - leftOver(b) || compareText(a, b),
  );
  const [runsOut] = ranked[0] ?? [null];
  const gates = [
    ...STATE_GATES,
    DISABLED_GATE,
    ...constraintsOf(draft, subject).flatMap((constraint) => constraint.gates),
  ];
  const sentences =
    count === 0
      ? [
          'No more fit.',
          `${(yield* explain(draft.fleet, request, { hosts: draft.table.hosts, gates, overlay: draft.overlay })).summary}.`,
        ]
      : [
          `${count} more ${count === 1 ? 'fits' : 'fit'}, on ${plural(byHost.size, 'host')}.`,
          ...(runsOut ? [`${runsOut} runs out first.`] : []),
          ...[...rules].map(([name, hosts]) => `The rule ${name} ends it on ${plural(hosts, 'host')}.`),
        ];
  return {
    count,
    hosts: byHost.size,
    runs_out_first: runsOut,
    limits: ranked.map(([name, each]) => ({ resource_class: name, hosts: each })),
    summary: sentences.join(' '),
  };
}

class Counter {
  readonly #draft: FleetDraft;
  readonly #request: CandidateRequest;
  readonly #rightKind: CandidateRequest;
  readonly #constraints: readonly RuleConstraint[];
  readonly #budget = new Budget(10 * MAX_STEPS);
  readonly #plans = new Map<CandidateRequest, SearchPlan>();
  readonly #mayBorrow: boolean;
  #added: Allocation[] = [];

  constructor(draft: FleetDraft, request: CandidateRequest, constraints: readonly RuleConstraint[]) {
    this.#draft = draft;
    this.#request = request;
    this.#rightKind = withoutAmounts(draft.fleet, request);
    this.#constraints = constraints;
    this.#mayBorrow = namesUsedBy(request).classes.some((name) => draft.fleet.sharers(name).length > 0);
  }

  *fillAll(hosts: readonly Tree[], givesBack: boolean): Generator<void, Tally> {
    const [byHost, classes, rules] = [new Map<string, number>(), new Map<string, number>(), new Map<string, number>()];
    const { slots } = this.#planFor(this.#request);
    /** By rule and place, how many have been added. */
    const taken = new Map<string, number>();
    for (const host of hosts) {
      yield;
      const allowances = this.#constraints.map(({ rule, roomOn, gates }) => {
        const place = `${rule.name}\n${rule.kind === 'apart' ? domainOf(host, rule.across) : ''}`;
        const room = !gates.every(({ admits }) => admits(host)) ? 0 : rule.strict ? roomOn(host) : Infinity;
        return { name: rule.name, place, room: room - (taken.get(place) ?? 0) };
      });
      const [tightest = { name: '', room: Infinity }] = sortedBy(allowances, ({ room }) => room);
      const added = yield* this.#fill(host.root.uuid, tightest.room);
      if (added > 0) byHost.set(host.root.uuid, added);
      for (const { place } of allowances) addTo(taken, place, added);
      if (added >= tightest.room) addTo(rules, tightest.name, 1);
      if (tightest.room <= 0) continue;
      const [plan, filled] = [this.#planFor(this.#rightKind), this.#draft.table.find(host.root.uuid)!];
      const options = (yield* plan.firstIn(filled)) && plan.optionsIn(filled);
      for (const { resource_class: name } of options ? shortagesIn(slots, options) : []) addTo(classes, name, 1);
    }
    if (givesBack) this.#draft.count(this.#added, -1);
    this.#added = [];
    return { count: sumOf([...byHost.values()]), byHost, classes, rules };
  }

  /** Among several providers it draws on the roomiest, half its room at a time, so that none is left over alone. */
  *#fill(rootUuid: string, allowed: number): Generator<void, number> {
    const draft = this.#draft;
    let count = 0;
    while (count < allowed) {
      const [plan, host] = [this.#planFor(this.#request), draft.table.find(rootUuid)!];
      plan.budget.spend(STEPS_TO_COPY_A_PROVIDER * host.providers.length);
      const found = yield* plan.firstIn(host, (providers) => providers.toSorted((a, b) => freeOn(b) - freeOn(a)));
      if (!found) break;
      const allocations = allocationsIn(plan.slots, found);
      const most = Math.min(
        ...allocations.map(({ provider, resourceClass, amount }) =>
          Math.floor(freeIn(draft.provider(provider)!.inventories.get(resourceClass)!) / amount),
        ),
      );
      // Past this, doubles cannot count one by one, so the room would never run out.
      if (Math.min(most, allowed) > Number.MAX_SAFE_INTEGER) return count + most;
      const times = Math.min(allowed - count, host.providers.length > 1 ? Math.ceil(most / 2) : most);
      const added = allocations.map((each) => ({ ...each, amount: each.amount * times }));
      this.#added.push(...added);
      draft.count(added, 1);
      draft.keepChanges();
      count += times;
      yield;
    }
    return count;
  }

  #planFor(request: CandidateRequest): SearchPlan {
    const { fleet, overlay } = this.#draft;
    // A plan keeps the sharing providers as it finds them.
    if (this.#mayBorrow) this.#plans.clear();
    return entryOf(this.#plans, request, () => new SearchPlan(fleet, request, this.#budget, overlay));
  }
}

function freeOn({ inventories }: Provider): number {
  return [...inventories.values()].reduce((sum, inventory) => sum + freeIn(inventory), 0);
}
