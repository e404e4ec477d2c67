// The candidate search: lazy, bounded, and pure. It yields now and then, so its caller can let other work run.
import type { Fleet } from '../fleet/fleet.ts';
import { isActive } from '../fleet/tree.ts';
import { isSharing } from '../ledger/provider.ts';
import { Budget, mostCandidates, tooManyCandidates } from './budget.ts';
import type { Overlay } from './options.ts';
import { SearchPlan } from './plan.ts';
import type { CandidateRequest } from './request.ts';
import type { Slot } from './slots.ts';
import type { Candidate, TreeSearch } from './tree-search.ts';

interface SearchOptions {
  /** Passing one makes a limit take a random sample of hosts and providers. */
  readonly shuffle?: (<Item>(items: Item[]) => Item[]) | undefined;
  readonly overlay?: Overlay | undefined;
}

export interface SearchResult {
  readonly slots: readonly Slot[];
  readonly candidates: readonly Candidate[];
}

/** Trees take turns, one candidate each, so that a limit spreads over hosts. */
export function* search(
  fleet: Fleet,
  request: CandidateRequest,
  options: SearchOptions = {},
): Generator<void, SearchResult> {
  const plan = new SearchPlan(fleet, request, new Budget(), options.overlay);
  const { slots } = plan;
  const most = mostCandidates(slots.length);
  const candidates: Candidate[] = [];
  const isNew = noveltyTest();

  let round: Iterable<TreeSearch | 'pause'> = treeSearches(fleet, plan, options);
  for (;;) {
    const unfinished: TreeSearch[] = [];
    for (const tree of round) {
      if (tree === 'pause') {
        yield;
        continue;
      }
      let found;
      while ((found = tree.next()) === 'pause') yield;
      if (found === 'done') continue;
      if (tree.hasChoices) unfinished.push(tree);
      if (!isNew(found)) continue;
      if (candidates.length === most) throw tooManyCandidates(most);
      if (candidates.push(found) === request.limit) return { slots, candidates };
    }
    if (unfinished.length === 0) return { slots, candidates };
    round = unfinished;
  }
}

function* treeSearches(
  fleet: Fleet,
  plan: SearchPlan,
  { shuffle, overlay }: SearchOptions,
): Generator<TreeSearch | 'pause'> {
  const visited = new Set<string>();
  for (const rootUuid of shuffle ? shuffle([...plan.possibleAnchors()]) : plan.possibleAnchors()) {
    if (plan.budget.pauseIsDue()) yield 'pause';
    const found = fleet.trees.get(rootUuid);
    const anchor = found && overlay ? overlay(found.root).tree : found;
    const tree = anchor && isActive(anchor) && !visited.has(rootUuid) && plan.searchIn(anchor, shuffle);
    if (!tree) continue;
    visited.add(rootUuid);
    yield tree;
  }
}

/** Only a candidate made wholly of sharing providers can be found from two anchors. */
function noveltyTest(): (candidate: Candidate) => boolean {
  const seen = new Set<string>();
  return (candidate) => {
    if (!candidate.every(isSharing)) return true;
    const key = candidate.map(({ uuid }) => uuid).join();
    if (seen.has(key)) return false;
    seen.add(key);
    return true;
  };
}
