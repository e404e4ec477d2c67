import { passes } from '../fleet/filters.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Tree, TreeProvider } from '../fleet/tree.ts';
import { smallestCover, type Cover } from './anchors.ts';
import type { Budget } from './budget.ts';
import { allAreServed, contentionsAmong, type Contention } from './contention.ts';
import { optionsIn, sourceFor, type Options, type Overlay, type Source } from './options.ts';
import { namesUsedBy, type CandidateRequest } from './request.ts';
import { slotsOf, type Slot } from './slots.ts';
import { TreeSearch, type Candidate } from './tree-search.ts';

/** Puts a slot's providers in the order in which to try them. */
export type Arrange = (providers: TreeProvider[], slot: number) => TreeProvider[];

/** A request made ready for one fleet, to be searched tree by tree. */
export class SearchPlan {
  readonly slots: readonly Slot[];
  readonly budget: Budget;
  readonly #fleet: Fleet;
  readonly #request: CandidateRequest;
  readonly #sources: readonly Source[];
  readonly #contentions: readonly Contention[];
  #cover: Cover | undefined;

  constructor(fleet: Fleet, request: CandidateRequest, budget: Budget, overlay?: Overlay) {
    const { classes, traits } = namesUsedBy(request);
    fleet.assertKnown(classes, traits);
    this.slots = slotsOf(request);
    this.budget = budget;
    this.#fleet = fleet;
    this.#request = request;
    this.#sources = this.slots.map((slot) => sourceFor(fleet, slot, budget, overlay));
    this.#contentions = contentionsAmong(this.slots, request.isolate);
  }

  /** The roots of the fleet's trees that might anchor a candidate. A root may come more than once. */
  *possibleAnchors(): Generator<string> {
    for (const roots of this.#anchors()) yield* roots;
  }

  /** The same question of one root, for much less than a search of its tree. */
  mayAnchor(rootUuid: string): boolean {
    for (const roots of this.#anchors()) if (roots.has(rootUuid)) return true;
    return false;
  }

  /** Undefined if the tree is ruled out without backtracking. */
  searchIn(anchor: Tree, arrange?: Arrange): TreeSearch | undefined {
    this.budget.spend(1);
    const options =
      passes(anchor.root.traits, this.#request.rootTraits) && optionsIn(anchor, this.#sources, this.budget);
    if (!options || !allAreServed(this.#contentions, options, this.budget)) return undefined;
    return new TreeSearch(
      this.#request,
      this.slots,
      arrange ? options.map((each, slot) => arrange([...each], slot)) : options,
      this.budget,
    );
  }

  optionsIn(anchor: Tree): Options | undefined {
    return optionsIn(anchor, this.#sources, this.budget);
  }

  *firstIn(anchor: Tree, arrange?: Arrange): Generator<void, Candidate | undefined> {
    if (this.budget.pauseIsDue()) yield;
    const tree = this.searchIn(anchor, arrange);
    let found;
    while ((found = tree?.next()) === 'pause') yield;
    return found === 'done' ? undefined : found;
  }

  #anchors(): Cover {
    return (this.#cover ??= smallestCover(this.#fleet, this.#request, this.#sources));
  }
}
