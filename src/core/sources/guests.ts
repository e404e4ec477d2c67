// What a source's view makes of each consumer that it lists.
import { isDeepStrictEqual } from 'node:util';
import { entryOf, groupBy } from '../../support/collections.ts';
import { labelIn, NAME_LABEL, nameOf } from '../../support/labels.ts';
import type { Stamps } from '../audit/repair.ts';
import { findProvider } from '../fleet/find-provider.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { homesOf, hostsOf, sharesAt } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import { NO_LABELS, sameLabels, type Labels } from '../labels/labels.ts';
import {
  amountsOf,
  DEFAULT_TYPE,
  NO_OWNER,
  type Allocation,
  type Consumer,
  type FormerConsumer,
  type RequestDocument,
} from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import { NOVA_HOST_TRAIT } from '../ledger/provider.ts';
import { badField, Refusal } from '../ledger/refusal.ts';
import { isMigration } from '../ledger/stand-ins.ts';
import { amountsAsked, sameResources } from '../ledger/stored-request.ts';
import { Allocator } from './allocations.ts';
import { mergeLabels } from './labels.ts';
import type { Guest, Sync } from './view.ts';

/** The parts of a request that hold whatever its amounts are. */
const CONSTRAINTS = ['required', 'member_of', 'root_required'];

export type Known = Consumer & Stamps;

/** What the ledger has of a view's guests. */
export interface Residents {
  /** Those that the view lists, and the source's others. */
  readonly consumers: ReadonlyMap<string, Known>;
  readonly former: ReadonlyMap<string, FormerConsumer>;
  /** Those that Berth placed under a name that the view has, and that no source has described. */
  readonly placed: readonly Known[];
  /** Those whose step is running. */
  readonly moving: ReadonlySet<string>;
}

export interface GuestChange {
  readonly before: Known | undefined;
  readonly after: Consumer;
  /** If not, only what Placement's clients do not see changes. */
  readonly isClaim: boolean;
  /** The claim that was made for the guest before it existed, and ends now. */
  readonly replaces: Known | undefined;
}

type Holding = Pick<Consumer, 'projectId' | 'userId' | 'type' | 'allocations'>;

export class GuestDecider {
  readonly #fleet: Fleet;
  readonly #residents: Residents;
  readonly #sync: Sync;
  readonly #allocator: Allocator;
  readonly #placedByName: Map<string | undefined, Known[]>;
  readonly #homes = new Map<string, Tree>();

  /** `fleet` has the view's hosts already. */
  constructor(fleet: Fleet, residents: Residents, sync: Sync) {
    this.#fleet = fleet;
    this.#residents = residents;
    this.#sync = sync;
    this.#allocator = new Allocator(fleet);
    const unlisted = residents.placed.filter(
      ({ uuid }) => !residents.consumers.has(uuid) && !residents.moving.has(uuid),
    );
    this.#placedByName = groupBy(unlisted, ({ labels }) => labelIn(labels, NAME_LABEL));
  }

  *decideAll(guests: readonly Guest[]): Generator<void, GuestChange[]> {
    const changes: GuestChange[] = [];
    for (const [index, guest] of guests.entries()) {
      const change = this.#decide(guest, index);
      if (change) changes.push(change);
      yield;
    }
    return changes;
  }

  #decide(guest: Guest, index: number): GuestChange | undefined {
    const before = this.#residents.consumers.get(guest.uuid);
    if (before && (isHold(before) || isMigration(before))) return this.#note(guest, 'it is a hold or a migration');
    if (before?.source && this.#sync.others.has(before.source.name))
      return this.#note(guest, `it belongs to the source ${before.source.name}`);
    if (before && this.#sync.isUnread(before))
      return this.#note(guest, `its UUID is that of ${nameOf(before)}, which could not be read`);
    const stated = this.#stated(guest, before, index);
    const isClaim = stated !== undefined && !(before && sameHolding(stated, before)) && this.#mayRewrite(guest, before);
    const holding = isClaim ? stated : before;
    if (!holding) return stated ? undefined : this.#note(guest, 'it holds nothing in the ledger');

    const replaces = this.#takePlaced(guest, holding, before);
    const known = before ?? this.#residents.former.get(guest.uuid);
    const { labels, own } = this.#labelsFor(guest, known, replaces);
    const request = this.#requestFor(guest, holding.allocations, (replaces ?? known)?.placement?.request);
    const allocates = stated !== undefined;
    const isSame =
      before?.source?.name === this.#sync.name &&
      before.source.allocates === allocates &&
      sameLabels(labels, before.labels) &&
      isDeepStrictEqual(request, before.placement?.request);
    if (isSame && !isClaim && !replaces) return undefined;

    const { projectId, userId, type, allocations } = holding;
    const placed = known?.placement ?? { labels: NO_LABELS };
    const placement = { ...placed, request, ...(!allocates && { claimedDirectly: true as const }) };
    // A change of labels alone must not make a later change of somebody else's look like the source's own.
    const writtenAtMs = before && this.#isNewerThanView(before) ? 0 : this.#sync.nowMs;
    const source = { name: this.#sync.name, labels: own, allocates, writtenAtMs };
    const generation = before?.generation ?? 0;
    const after = { uuid: guest.uuid, projectId, userId, type, generation, allocations, labels, placement, source };
    return { before, after, isClaim, replaces };
  }

  /** What it holds by the view. Undefined if that is for its platform to write. */
  #stated(guest: Guest, before: Known | undefined, index: number): Holding | undefined {
    if (!guest.use) return undefined;
    const { host, resources } = guest.use;
    const held = before?.allocations ?? [];
    const home = inConsumer(index, 'host', () => this.#homeNamed(host));
    if ([home, ...hostsOf(this.#fleet, held)].some(({ root }) => root.traits.has(NOVA_HOST_TRAIT)))
      return this.#note(guest, 'Nova writes the allocations of its host, so its resources are ignored');
    return {
      projectId: guest.projectId ?? before?.projectId ?? NO_OWNER,
      userId: guest.userId ?? before?.userId ?? NO_OWNER,
      type: guest.type ?? (before ? before.type : DEFAULT_TYPE),
      allocations: inConsumer(index, 'resources', () => this.#allocator.allocate(home, resources, held)),
    };
  }

  #homeNamed(name: string): Tree {
    return entryOf(this.#homes, name, () => findProvider(this.#fleet, name).tree);
  }

  #mayRewrite(guest: Guest, before: Known | undefined): boolean {
    if (this.#residents.moving.has(guest.uuid)) this.#note(guest, 'a step is moving it, so its allocations stay');
    else if (before && this.#isNewerThanView(before))
      this.#note(guest, 'it changed after the view was read, so its allocations stay');
    else return true;
    return false;
  }

  /** What the source itself wrote came from an older view, whenever it was written. */
  #isNewerThanView({ updatedAt, source }: Known): boolean {
    return updatedAt.getTime() > this.#sync.asOfMs && updatedAt.getTime() !== source?.writtenAtMs;
  }

  /** A guest that is older than a claim is not the one that the claim was made for: names can repeat. */
  #takePlaced({ name }: Guest, { projectId, allocations }: Holding, before: Known | undefined): Known | undefined {
    const namesakes = name === undefined ? undefined : this.#placedByName.get(name);
    if (!namesakes) return undefined;
    const homes = hostsOf(this.#fleet, allocations);
    const index = namesakes.findIndex(
      (claim) =>
        claim.projectId === projectId &&
        !(before && before.createdAt < claim.createdAt) &&
        hostsOf(this.#fleet, claim.allocations).some((host) => homes.includes(host)),
    );
    return index < 0 ? undefined : namesakes.splice(index, 1)[0];
  }

  /** The name is always the platform's. */
  #labelsFor(
    guest: Guest,
    known: FormerConsumer | undefined,
    replaced: Known | undefined,
  ): { labels: Labels; own: Labels } {
    // It comes first, so that it is never the label for which there is no room.
    const named = (labels: Labels | undefined): Labels =>
      guest.name === undefined
        ? { ...labels }
        : Object.assign({ [NAME_LABEL]: '' }, labels, { [NAME_LABEL]: guest.name });
    const current = replaced ? { ...replaced.labels, ...known?.labels } : known?.labels;
    const merged = mergeLabels(named(current), named(known?.source?.labels), named(guest.labels));
    for (const note of merged.notes) this.#note(guest, note);
    return merged;
  }

  #requestFor(
    { request: given }: Guest,
    allocations: readonly Allocation[],
    kept: RequestDocument = {},
  ): RequestDocument {
    if (given && Object.keys(amountsAsked(given)).length > 0) return given;
    // During an evacuation it holds two hosts.
    const [home] = homesOf(this.#fleet, allocations);
    const held = home ? sharesAt(this.#fleet, allocations, home) : allocations;
    if (!given && isDeepStrictEqual(amountsAsked(kept), amountsOf(held))) return kept;
    const constraints = given ?? Object.fromEntries(Object.entries(kept).filter(([key]) => CONSTRAINTS.includes(key)));
    return { ...sameResources(held), ...constraints };
  }

  #note({ name, uuid }: Guest, why: string): undefined {
    this.#sync.notes.add(`${name ?? uuid}: ${why}.`);
    return undefined;
  }
}

function sameHolding(a: Holding, b: Holding): boolean {
  const isSameOwner = a.projectId === b.projectId && a.userId === b.userId && a.type === b.type;
  // The allocator gives back the very allocations that stay.
  return (
    isSameOwner &&
    a.allocations.length === b.allocations.length &&
    a.allocations.every((each) => b.allocations.includes(each))
  );
}

function inConsumer<Result>(index: number, field: string, decide: () => Result): Result {
  try {
    return decide();
  } catch (error) {
    throw error instanceof Refusal ? badField(['consumers', index, field], error.message) : error;
  }
}
