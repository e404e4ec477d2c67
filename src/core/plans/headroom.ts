// How many more of a request fit. It fills each active host in turn on a draft, many at a time.
import type { Headroom } from '../../api/schemas.ts';
import { addTo } from '../../support/collections.ts';
import { compareText, plural } from '../../support/text.ts';
import { Budget, MAX_STEPS } from '../candidates/budget.ts';
import { explain } from '../candidates/explain.ts';
import { SearchPlan } from '../candidates/plan.ts';
import type { CandidateRequest } from '../candidates/request.ts';
import { shortagesIn } from '../candidates/shortages.ts';
import { allocationsIn } from '../candidates/slots.ts';
import { DISABLED_GATE, loosest, STATE_GATES, stagesOf } from '../candidates/stages.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { takesWork } from '../fleet/tree.ts';
import { amountsOf } from '../ledger/consumer.ts';
import { freeIn } from '../ledger/inventory.ts';
import type { Provider } from '../ledger/provider.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';

/** Each round builds its host anew. */
const STEPS_TO_COPY_A_PROVIDER = 10;

export function* headroom(fleet: Fleet, request: CandidateRequest): Generator<void, Headroom> {
  const draft = new FleetDraft(fleet);
  const budget = new Budget(10 * MAX_STEPS);
  const filters = stagesOf(fleet, request).filter(({ aboutRoom }) => !aboutRoom);
  const rightKind = filters.reduce((current, { tighten }) => tighten(current), loosest(request));
  const planFor = (wanted: CandidateRequest): SearchPlan => new SearchPlan(fleet, wanted, budget, draft.overlay);
  const { slots } = planFor(request);
  const limits = new Map<string, number>();
  let [count, hosts] = [0, 0];
  for (const { root } of draft.table.hosts.filter(takesWork)) {
    yield;
    const added = yield* fill(draft, root.uuid, () => planFor(request));
    count += added;
    if (added > 0) hosts++;
    const [plan, filled] = [planFor(rightKind), draft.table.find(root.uuid)!];
    const options = (yield* plan.firstIn(filled)) && plan.optionsIn(filled);
    for (const { resource_class: name } of options ? shortagesIn(slots, options) : []) addTo(limits, name, 1);
  }
  // Of two that end it on as many hosts, the one with less left over would have done so alone.
  const amounts = amountsOf(slots.flatMap(({ demands }) => demands));
  const leftOver = (name: string): number =>
    draft.table
      .column(name)
      .free.reduce((sum, free, position) => sum + (takesWork(draft.table.hosts[position]!) ? free : 0), 0) /
    amounts[name]!;
  const ranked = [...limits].toSorted(
    ([a, first], [b, second]) => second - first || leftOver(a) - leftOver(b) || compareText(a, b),
  );
  const [runsOut] = ranked[0] ?? [null];
  const summary =
    count === 0
      ? `No more fit. ${(yield* explain(fleet, request, { hosts: draft.table.hosts, gates: [...STATE_GATES, DISABLED_GATE] })).summary}.`
      : `${count} more ${count === 1 ? 'fits' : 'fit'}, on ${plural(hosts, 'host')}.${runsOut ? ` ${runsOut} runs out first.` : ''}`;
  return {
    count,
    hosts,
    runs_out_first: runsOut,
    limits: ranked.map(([name, each]) => ({ resource_class: name, hosts: each })),
    summary,
  };
}

/** Among several providers it draws on the roomiest, half its room at a time, so that none is left over alone. */
function* fill(draft: FleetDraft, rootUuid: string, currentPlan: () => SearchPlan): Generator<void, number> {
  for (let count = 0; ;) {
    const [plan, host] = [currentPlan(), draft.table.find(rootUuid)!];
    plan.budget.spend(STEPS_TO_COPY_A_PROVIDER * host.providers.length);
    const found = yield* plan.firstIn(host, (providers) => providers.toSorted((a, b) => roomOn(b) - roomOn(a)));
    if (!found) return count;
    const allocations = allocationsIn(plan.slots, found);
    const most = Math.min(
      ...allocations.map(({ provider, resourceClass, amount }) =>
        Math.floor(freeIn(draft.provider(provider)!.inventories.get(resourceClass)!) / amount),
      ),
    );
    // Past this, doubles cannot count one by one, so the room would never run out.
    if (most > Number.MAX_SAFE_INTEGER) return count + most;
    const times = host.providers.length > 1 ? Math.ceil(most / 2) : most;
    draft.count(
      allocations.map((each) => ({ ...each, amount: each.amount * times })),
      1,
    );
    draft.keepChanges();
    count += times;
    yield;
  }
}

function roomOn({ inventories }: Provider): number {
  return [...inventories.values()].reduce((sum, inventory) => sum + freeIn(inventory), 0);
}
