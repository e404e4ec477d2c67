// A roll: hosts are emptied, maintained and put back in batches, and then the load is evened out.
import type { Named } from '../../api/schemas.ts';
import { computing, entryOf, groupBy, sortedBy, unique, visiting } from '../../support/collections.ts';
import { labelIn } from '../../support/labels.ts';
import { compareText, firstFew, plural } from '../../support/text.ts';
import { Fleet } from '../fleet/fleet.ts';
import { hostsOf, named } from '../fleet/hosts.ts';
import { type Tree, isDown, isPool, takesWork } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { isInService } from '../ledger/provider.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { type NewStep, type Proposal, peaksAround, relaxationNotes } from './actions.ts';
import type { Outline } from './plan.ts';
import { planRebalance } from './rebalance.ts';
import { type Batch, type RollTerms, planBatch, rollDomainOf } from './roll-batch.ts';
import { type MovedConsumer, movesOf } from './step.ts';

const MAX_EVENING_MOVES = 10_000;

/** What is left of a roll that has been started. */
export interface RollState {
  /** The UUIDs of the hosts whose turn has yet to come, in order. */
  readonly queue: readonly string[];
  /** Those that have failed since it was last resumed. */
  readonly failed: readonly string[];
  /** Those that went back into the queue, since somebody came while they were emptied. A host is here once for each time. */
  readonly requeued: readonly string[];
}

export interface Roll extends Omit<RollTerms, 'readHolders'> {
  readonly hosts: readonly Tree[];
  /** Those of the whole fleet, by UUID. */
  readonly consumers: readonly Consumer[];
  readonly evensOut: boolean;
}

/** Plays the whole roll through. */
export async function planRoll(draft: FleetDraft, roll: Roll, chooser: Chooser): Promise<Proposal> {
  const { pace } = chooser;
  const before = draft.table.hosts.filter((host) => !isPool(host));
  const residents = new Residents(draft);
  await pace(visiting(roll.consumers, (consumer) => residents.add(consumer)));
  const isIncluded = (host: Tree): boolean => isInService(host.root) && !isDown(host) && !(roll.drains && isPool(host));
  const domains = domainsOf(roll.hosts.filter(isIncluded), roll.across, (host) => residents.on([host]).length);
  const hosts = domains.flatMap((domain) => domain.hosts);
  const terms = { ...roll, readHolders: (some: readonly Tree[]) => Promise.resolve(residents.on(some)) };

  const [batches, steps]: [Batch[], NewStep[]] = [[], []];
  const append = (more: readonly NewStep[]): void => {
    const first = (steps.at(-1)?.wave ?? -1) + 1;
    for (const step of more) steps.push({ ...step, wave: first + step.wave });
  };
  for (const queue = new Set(hosts.map(({ uuid }) => uuid)); queue.size > 0;) {
    const batch = await pace(
      computing(() => planBatch(draft, queue, { ...terms, stopped: [], isFirst: batches.length === 0 }, chooser)),
    );
    draft.keepChanges();
    for (const { root } of [...batch.hosts, ...batch.skipped.map(({ host }) => host)]) queue.delete(root.uuid);
    for (const { consumer, choice } of batch.moves.flat()) residents.move(consumer, choice.allocations);
    batches.push(batch);
    append(batch.steps);
  }
  const moved = steps.flatMap(({ action }) => movesOf(action));
  const evening = roll.evensOut ? await evenOutAfter(draft, hosts, moved, terms, chooser) : [];
  append(evening);

  const left = roll.hosts.filter((host) => !isIncluded(host)).map(({ root }) => root.name);
  const skipped = batches.flatMap((batch) => batch.skipped.map(({ host }) => host.root.name));
  const made = batches.filter((batch) => batch.hosts.length > 0);
  const moves = `${plural(moved.length, 'move')} of ${plural(new Set(moved.map(({ uuid }) => uuid)).size, 'consumer')}`;
  const notes = [
    `${plural(hosts.length - skipped.length, 'host')} in ${plural(made.length, 'batch', 'batches')}${roll.drains ? `, with ${moves}` : ''}.`,
    evening.length > 0 && `Then ${plural(evening.length, 'step evens', 'steps even')} out the load.`,
    left.length > 0 && `Left out, as down, starting or shared storage: ${firstFew(left)}.`,
    skipped.length > 0 && `Skipped, unless they can be emptied by then: ${firstFew(skipped)}.`,
    ...relaxationNotes(batches.flatMap((batch) => batch.moves)),
  ].filter((note) => note !== false);
  const blockers = batches.flatMap((batch) => batch.blockers);
  return { steps, outline: { hosts, domains, blockers, imbalance: null, peaks: peaksAround(draft, before), notes } };
}

/** A rebalance of the roll's hosts, and of those that took their consumers. */
export async function evenOutAfter(
  draft: FleetDraft,
  rolled: readonly Named[],
  moves: readonly MovedConsumer[],
  terms: RollTerms,
  chooser: Chooser,
): Promise<NewStep[]> {
  const concerned = new Set([...rolled, ...moves.map(({ to }) => to)].map(({ uuid }) => uuid));
  const hosts = draft.table.hosts.filter((host) => concerned.has(host.root.uuid) && takesWork(host));
  const consumers = await terms.readHolders(hosts);
  const rebalance = {
    ...terms,
    hosts,
    consumers,
    isRecovery: false,
    reason: 'rebalance',
    maxMoves: MAX_EVENING_MOVES,
    rulesOnly: false,
  } as const;
  const { steps } = await planRebalance(draft, rebalance, chooser);
  return steps.map((step) => ({ ...step, goal: 'rebalance' }));
}

/** In a domain the hosts with the fewest consumers come first, since theirs are the likeliest to move twice. */
function domainsOf(
  hosts: readonly Tree[],
  across: RollTerms['across'],
  countOn: (host: Tree) => number,
): NonNullable<Outline['domains']> {
  const byName = hosts.toSorted((a, b) => compareText(a.root.name, b.root.name));
  return [...groupBy(byName, (host) => rollDomainOf(host, across)).values()]
    .map((own) => {
      const { labels, name } = own[0].root;
      const value = across === null ? 'all' : across && labelIn(labels, across);
      return { name: value ?? name, hosts: sortedBy(own, countOn).map(named) };
    })
    .toSorted((a, b) => compareText(a.name, b.name));
}

/** Who holds each host, as the preview goes on. */
class Residents {
  readonly #fleet: Fleet;
  readonly #byHost = new Map<string, Set<Consumer>>();

  constructor({ fleet }: FleetDraft) {
    this.#fleet = fleet;
  }

  add(consumer: Consumer): void {
    for (const holders of this.#holdersAround(consumer)) holders.add(consumer);
  }

  move(consumer: Consumer, allocations: Consumer['allocations']): void {
    for (const holders of this.#holdersAround(consumer)) holders.delete(consumer);
    this.add({ ...consumer, allocations });
  }

  /** In the order in which the database gives them. */
  on(hosts: readonly Tree[]): Consumer[] {
    const holders = unique(hosts.flatMap(({ root }) => [...(this.#byHost.get(root.uuid) ?? [])]));
    return holders.toSorted((a, b) => (a.uuid < b.uuid ? -1 : 1));
  }

  #holdersAround({ allocations }: Consumer): Set<Consumer>[] {
    return hostsOf(this.#fleet, allocations).map(({ root }) => entryOf(this.#byHost, root.uuid, () => new Set()));
  }
}
