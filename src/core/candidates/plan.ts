import { entryOf } from '../../support/collections.ts';
import { passes } from '../fleet/filters.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Tree, TreeProvider } from '../fleet/tree.ts';
import { smallestCover, type Cover } from './anchors.ts';
import type { Budget } from './budget.ts';
import { allAreServed, contentionsAmong, type Contention } from './contention.ts';
import { asOneSource, optionsIn, sourceFor, suits, type Options, type Overlay, type Source } from './options.ts';
import { namesUsedBy, type CandidateRequest } from './request.ts';
import { slotsOf, type Slot } from './slots.ts';
import { BacktrackingSearch, SoleCandidate, type Candidate, type TreeSearch } from './tree-search.ts';

/** Puts a slot's providers in the order in which to try them. */
export type Arrange = (providers: TreeProvider[], slot: number) => TreeProvider[];

/** What follows from a request, whatever the fleet. */
interface Analysis {
  readonly names: ReturnType<typeof namesUsedBy>;
  readonly slots: readonly Slot[];
  readonly contentions: readonly Contention[];
}

const analyses = new WeakMap<CandidateRequest, Analysis>();

function analysed(request: CandidateRequest): Analysis {
  const slots = slotsOf(request);
  return { names: namesUsedBy(request), slots, contentions: contentionsAmong(slots, request.isolate) };
}

/** A request made ready for one fleet, to be searched tree by tree. */
export class SearchPlan {
  readonly slots: readonly Slot[];
  readonly budget: Budget;
  readonly #fleet: Fleet;
  readonly #request: CandidateRequest;
  readonly #sources: readonly Source[];
  readonly #whole: Source | undefined;
  readonly #contentions: readonly Contention[];
  #cover: Cover | undefined;

  constructor(fleet: Fleet, request: CandidateRequest, budget: Budget, overlay?: Overlay) {
    const { names, slots, contentions } = entryOf(analyses, request, () => analysed(request));
    fleet.assertKnown(names.classes, names.traits);
    this.slots = slots;
    this.budget = budget;
    this.#fleet = fleet;
    this.#request = request;
    this.#sources = this.slots.map((slot) => sourceFor(fleet, slot, budget, overlay));
    this.#whole = asOneSource(this.#sources);
    this.#contentions = contentions;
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

  /** Whether the root by itself is the tree's one candidate. Undefined if it takes a search to tell, as it seldom does. */
  fitsRootOf({ root, byClass }: Tree): boolean | undefined {
    if (byClass || !this.#whole) return undefined;
    this.budget.spend(1 + this.slots.length);
    return passes(root.traits, this.#request.rootTraits) && suits(this.#whole, root);
  }

  /** Undefined if the tree is ruled out without backtracking. */
  searchIn(anchor: Tree, arrange?: Arrange): TreeSearch | undefined {
    const fits = this.fitsRootOf(anchor);
    if (fits !== undefined) return fits ? new SoleCandidate(this.slots.map(() => anchor.root)) : undefined;
    this.budget.spend(1);
    const options =
      passes(anchor.root.traits, this.#request.rootTraits) && optionsIn(anchor, this.#sources, this.budget);
    if (!options || !allAreServed(this.#contentions, options, this.budget)) return undefined;
    return new BacktrackingSearch(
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
