// Which hosts to start for a whole request. The solver starts the cheapest that holds one consumer at a time, which is
// right only if nobody comes after it.
import { type NonEmpty, addTo, groupBy, highest, sortedBy, sumOf } from '../../support/collections.ts';
import { figuresOf } from '../fleet/capacity.ts';
import type { Tree } from '../fleet/tree.ts';
import { FleetDraft } from './fleet-draft.ts';
import { Growth, type Offer, costOf } from './growth.ts';
import { type HostRequest, kindOf, largestFirst, pinnedTo, unitsOf } from './host-request.ts';
import { NO_ROOM, scorerFor } from './measure.ts';
import { type Choice, type SolverSettings, type Stuck, hostsStartedBy, put, solve, withStarts } from './solver.ts';

/** Consumers put on a host for a trial. It takes about half a second, and the first whole answer is never cut short. */
const MAX_TRIALS = 20_000;

type Unit = NonEmpty<HostRequest>;

/** One new host, with as many of the consumers as it holds. */
interface Filling {
  readonly offer: Offer;
  readonly choices: readonly Choice[];
  readonly left: readonly Unit[];
  /** Its cost for the size that it takes. */
  readonly price: number;
  readonly preference: number;
}

/** Solves a request that the hosts there are cannot hold. */
export function* solveWithGrowth(
  draft: FleetDraft,
  hostRequests: readonly HostRequest[],
  settings: SolverSettings & { readonly growth: Growth },
): Generator<void, Choice[] | Stuck> {
  const mark = draft.mark();
  const first = yield* solve(draft, hostRequests, settings);
  if ('outcome' in first) return first;
  if (hostRequests.length < 2) return first;
  let best: readonly Tree[] = hostsStartedBy(first);
  const homed = first.filter(({ starts }) => !starts);
  // Who gets the room that there is: the hardest to place, or else those whose new hosts would cost the most.
  for (const isDearestFirst of homed.length > 0 ? [false, true] : [false]) {
    draft.rollBack(mark);
    if (!isDearestFirst) for (const choice of homed) put(draft, choice);
    const homeless = isDearestFirst
      ? yield* houseDearest(draft, hostRequests, settings)
      : first.filter(({ starts }) => starts).map(({ ranking }) => ranking.hostRequest);
    const search = new HostSearch(draft, settings.growth, homeless, best);
    const units = yield* unitsOf(draft.policy, homeless, ({ subject }) => subject, 'one host');
    yield* search.from(
      largestFirst(units, (unit) => unit.map(({ amounts }) => amounts)),
      [],
      0,
    );
    ({ best } = search);
  }
  draft.rollBack(mark);

  // With all its hosts there from the start, the strategy and the rules decide who goes on which.
  for (const { providers } of best) draft.putHost(providers);
  const again = yield* solve(draft, hostRequests, { ...settings, growth: settings.growth.exhausted() });
  draft.rollBack(mark);
  const choices = 'outcome' in again ? first : withStarts(again, best);
  for (const choice of choices) put(draft, choice);
  return choices;
}

/** Puts them on the hosts there are, and gives those that are left over. */
function* houseDearest(
  draft: FleetDraft,
  hostRequests: readonly HostRequest[],
  { growth }: { readonly growth: Growth },
): Generator<void, HostRequest[]> {
  const offers = growth
    .offers(draft)
    .map(({ template, host }) => ({ cost: template.cost, figures: figuresOf(host.providers) }));
  const costFor = ({ amounts }: HostRequest): number =>
    offers.find(({ figures }) =>
      Object.entries(amounts).every(([name, amount]) => amount <= (figures[name]?.free ?? Infinity)),
    )?.cost ?? Infinity;
  const settings = { shortlistSize: 1, backtrackingSteps: 0, growth: growth.exhausted() };
  const homeless: HostRequest[] = [];
  for (const each of sortedBy(hostRequests, (hostRequest) => -costFor(hostRequest)))
    if ('outcome' in (yield* solve(draft, [each], settings))) homeless.push(each);
  return homeless;
}

/** Fills one host after another, the best value first, and goes back to try the other templates. */
class HostSearch {
  best: readonly Tree[];
  readonly #draft: FleetDraft;
  readonly #growth: Growth;
  readonly #totals = new Map<string, number>();
  /** By who is left, the least that has been spent to get there. */
  readonly #spent = new Map<string, number>();
  readonly #kinds: ReadonlyMap<HostRequest, number>;
  #bestCost: number;
  #trials = 0;
  #hasTurnedBack = false;

  constructor(draft: FleetDraft, growth: Growth, hostRequests: readonly HostRequest[], known: readonly Tree[]) {
    this.#draft = draft;
    this.#growth = growth;
    this.best = known;
    this.#bestCost = sumOf(known.map((host) => costOf(draft.fleet, host)));
    for (const { amounts } of hostRequests)
      for (const [name, amount] of Object.entries(amounts)) addTo(this.#totals, name, amount);
    const kinds = [...groupBy(hostRequests, (each) => kindOf(draft.policy, each)).values()];
    this.#kinds = new Map(kinds.flatMap((alike, kind) => alike.map((each) => [each, kind])));
  }

  *from(left: readonly Unit[], hosts: readonly Tree[], cost: number): Generator<void, void> {
    const key = left.map((unit) => this.#kindOf(unit)).join();
    if (cost >= Math.min(this.#bestCost, this.#spent.get(key) ?? Infinity)) return;
    this.#spent.set(key, cost);
    if (left.length === 0) [this.best, this.#bestCost] = [hosts, cost];
    for (const { offer, choices, left: rest } of left.length > 0 ? yield* this.#fillings(left) : []) {
      if (this.#hasTurnedBack && this.#trials > MAX_TRIALS) return;
      const mark = this.#draft.mark();
      this.#draft.putHost(offer.host.providers);
      for (const choice of choices) put(this.#draft, choice);
      yield* this.from(rest, [...hosts, offer.host], cost + offer.template.cost);
      this.#draft.rollBack(mark);
      this.#hasTurnedBack = true;
    }
  }

  /** Each template is filled with the largest first, and with those first whose shape suits it. */
  *#fillings(left: readonly Unit[]): Generator<void, Filling[]> {
    const fillings: Filling[] = [];
    const kinds = groupBy(left, (unit) => this.#kindOf(unit));
    this.#trials += left.length >> 4;
    for (const offer of this.#growth.offers(this.#draft).filter(({ fault }) => !fault)) {
      const figures = figuresOf(offer.host.providers);
      const shareOf = ([{ amounts }]: Unit): number =>
        highest(Object.entries(amounts).map(([name, amount]) => amount / (figures[name]?.capacity ?? Infinity)));
      const byShape = sortedBy(kinds.values(), ([unit]) => shareOf(unit) / this.#sizeOf(unit[0]));
      for (const order of kinds.size > 1 ? [[...kinds.values()], byShape] : [byShape]) {
        const choices = yield* this.#fill(offer.host, order);
        const taken = new Set(choices.map(({ ranking }) => ranking.hostRequest.subject));
        const size = sumOf(choices.map(({ ranking }) => this.#sizeOf(ranking.hostRequest)));
        const preference = sumOf(choices.map(({ option }) => option.preference)) / choices.length;
        const rest = left.filter(([{ subject }]) => !taken.has(subject));
        if (size > 0) fillings.push({ offer, choices, left: rest, price: offer.template.cost / size, preference });
      }
    }
    return fillings.toSorted((a, b) => a.price - b.price || a.preference - b.preference);
  }

  *#fill(host: Tree, kinds: readonly (readonly Unit[])[]): Generator<void, Choice[]> {
    const [draft, { uuid }] = [this.#draft, host.root];
    const mark = draft.mark();
    const settings = { shortlistSize: 1, backtrackingSteps: 0, growth: this.#growth.exhausted() };
    const choices: Choice[] = [];
    const position = draft.table.hosts.length;
    draft.putHost(host.providers);
    for (const units of kinds) {
      for (const unit of units) {
        if (scorerFor(draft, unit[0])(position, NO_ROOM) === NO_ROOM) break;
        this.#trials += unit.length;
        const solution = yield* solve(
          draft,
          unit.map((each) => pinnedTo(uuid, each)),
          settings,
        );
        if ('outcome' in solution) break;
        choices.push(...solution);
      }
    }
    draft.rollBack(mark);
    return choices;
  }

  #kindOf(unit: Unit): string {
    return unit.map((each) => this.#kinds.get(each)).join('+');
  }

  #sizeOf({ amounts }: HostRequest): number {
    return sumOf(Object.entries(amounts).map(([name, amount]) => amount / this.#totals.get(name)!));
  }
}
