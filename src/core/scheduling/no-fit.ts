// Why a consumer found no host: what each state, rule and constraint removed.
import type { Explanation } from '../../api/schemas.ts';
import { entryOf } from '../../support/collections.ts';
import { plural } from '../../support/text.ts';
import { Budget } from '../candidates/budget.ts';
import { explain, type Findings } from '../candidates/explain.ts';
import { DISABLED_GATE, is, STATE_GATES, type Gate } from '../candidates/stages.ts';
import { overQuota } from '../ledger/quota.ts';
import { Refusal } from '../ledger/refusal.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { isStarting, type Growth } from './growth.ts';
import { hostExcess, limitGates } from './host-limits.ts';
import type { HostRequest } from './host-request.ts';
import { Ranking, type Option } from './ranking.ts';
import { constraintsOf } from './rule-constraints.ts';
import { put, type Stuck, type SolverSettings, firstPassBudget } from './solver.ts';
import { fitsWhenEmpty } from './when-empty.ts';

/** Of so many requests, what each host lacks is kept from one explanation to the next. */
const MAX_KNOWN_REQUESTS = 16;

/** `first` are gates of the caller's own, which come before all others. One that explains many passes the same `known`. */
export function* explainStuck(
  draft: FleetDraft,
  { before, hostRequest }: Stuck,
  {
    growth,
    first = [],
    known,
  }: { growth?: Growth | undefined; first?: readonly Gate[]; known?: Map<string, Findings> },
): Generator<void, Explanation> {
  const mark = draft.mark();
  for (const choice of before) put(draft, choice);
  draft.count(hostRequest.shares ?? [], -1);
  const states = STATE_GATES.map((gate) =>
    growth ? ({ ...gate, admits: (host) => gate.admits(host) || isStarting(host) } satisfies Gate) : gate,
  );
  const gates = [
    ...first,
    ...(hostRequest.ignoresState ? [] : [...states, DISABLED_GATE]),
    ...constraintsOf(draft, hostRequest.subject).flatMap((constraint) => constraint.gates),
    ...limitGates(draft, hostRequest),
  ];
  const { pinned } = hostRequest;
  if (hostRequest.only && pinned === undefined)
    gates.push({ constraint: 'the plan', reason: is('ruled out by the plan'), admits: hostRequest.only });
  const explanation = yield* explain(draft.fleet, hostRequest.request, {
    hosts: pinned === undefined ? draft.table.hosts : [draft.table.find(pinned) ?? []].flat(),
    gates,
    overlay: draft.overlay,
    findings: known && findingsFor(draft, hostRequest, known),
  });
  const notes = [
    ...deviceNotes(draft, explanation),
    ...(growth && pinned === undefined ? templateNotes(draft, hostRequest, growth) : []),
  ];
  draft.rollBack(mark);
  return { ...explanation, notes: [...explanation.notes, ...notes] };
}

/** The refusal also says what a caller can do next: wait, go elsewhere, or ask for a higher limit. */
export function* noFit(
  draft: FleetDraft,
  stuck: Stuck,
  hostRequests: readonly HostRequest[],
  settings: SolverSettings,
): Generator<void, Refusal> {
  const { outcome, before, hostRequest } = stuck;
  const { uuid } = hostRequest.subject;
  const mark = draft.mark();
  for (const choice of before) put(draft, choice);
  const bestFor = (changed: HostRequest): Generator<void, Option[]> =>
    new Ranking(draft, changed, firstPassBudget(draft, [changed]), settings.growth).best(1);
  const [unlimited] =
    limitGates(draft, hostRequest).length > 0 ? yield* bestFor({ ...hostRequest, ignoresLimits: true }) : [];
  const excess = unlimited && hostExcess(draft, hostRequest, unlimited.host);
  const { pinned, only: _only, holds, ignoresState: _state, ignoresRules: _rules, ...unpinned } = hostRequest;
  const [elsewhere] = holds ? yield* bestFor({ ...unpinned, only: ({ root }) => root.uuid !== pinned }) : [];
  draft.rollBack(mark);
  const elsewhereSentence = holds && `${elsewhere ? elsewhere.host.root.name : 'No other host'} would do.`;
  const ofResize = holds && { fits_elsewhere: elsewhere !== undefined };
  const fitsLater = yield* fitsWhenEmpty(draft, hostRequests, settings);
  if (excess) return overQuota(excess, elsewhereSentence, { fits_when_empty: fitsLater, ...ofResize });

  const explanation = yield* explainStuck(draft, stuck, settings);
  const { length: size } = hostRequests;
  const headline =
    outcome === 'gave_up'
      ? `Berth gave up the search before it could tell whether the ${plural(size, 'consumer fits', 'consumers fit')}. `
      : size > 1
        ? `It is impossible to place all ${size} consumers. `
        : '';
  const lead = before.length > 0 ? `With the ${before.length} before it placed, no` : 'No';
  const sentences = [
    holds
      ? `${headline}Consumer ${uuid} cannot have that on its host.`
      : `${headline}${lead} host can take consumer ${uuid}.`,
    `${explanation.summary}.`,
    ...explanation.notes,
    ...(elsewhereSentence ? [elsewhereSentence] : []),
  ];
  const details = { outcome, consumer: uuid, explanation, fits_when_empty: fitsLater, ...ofResize };
  return new Refusal(409, sentences.join(' '), 'berth.no_fit', details);
}

function findingsFor(
  { fleet, overlay }: FleetDraft,
  { document }: HostRequest,
  known: Map<string, Findings>,
): Findings {
  const sharers = fleet.sharers(undefined).map(overlay);
  const key = JSON.stringify([
    document,
    sharers.map(({ uuid, generation, tree, inventories }) => [uuid, generation, tree.root.state, ...inventories]),
  ]);
  if (!known.has(key) && known.size >= MAX_KNOWN_REQUESTS) known.delete(known.keys().next().value!);
  return entryOf(known, key, () => new WeakMap());
}

/** One amount comes from one provider, which surprises those who ask for two GPUs. */
function deviceNotes({ table }: FleetDraft, { nearest }: Explanation): string[] {
  const notes = nearest.flatMap(({ host, shortages }) =>
    shortages.flatMap(({ resource_class: name, needed, provider }) => {
      if (!provider || (table.find(host.uuid)?.byClass?.get(name)?.length ?? 0) < 2) return [];
      if (table.column(name).free[table.positionOf(host.uuid)!]! < needed) return [];
      return `${host.name} has ${name} ${needed} free only across several providers. To take it so, ask for one provider's part in a group, such as resources_DEVICE, and repeat that with count_DEVICE (--group-count).`;
    }),
  );
  return notes.slice(0, 1);
}

function templateNotes(draft: FleetDraft, hostRequest: HostRequest, growth: Growth): string[] {
  const ranking = new Ranking(draft, hostRequest, new Budget(), growth);
  const notes = growth.offers(draft).map(({ template, host, fault }) => {
    const gate = ranking.gateAgainst(host);
    return `Template ${template.name} ${fault ?? `gives a host that ${gate?.reason[0] ?? 'does not fit the request'}`}.`;
  });
  return notes.length > 0 ? notes : ['There is no template to start a host from.'];
}
