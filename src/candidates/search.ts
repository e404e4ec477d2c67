// The candidate search: lazy, bounded, and pure. It yields now and then, so its caller can let other work run.
import { namesIn, passes } from '../model/filters.ts';
import type { Fleet } from '../model/fleet.ts';
import { isSharing } from '../model/provider.ts';
import { possibleAnchors } from './anchors.ts';
import { Budget, mostCandidates, tooManyCandidates } from './budget.ts';
import { optionsIn, sourceFor } from './options.ts';
import type { CandidateRequest } from './request.ts';
import { allAreServed, rivalriesOf } from './rivalries.ts';
import { slotsOf, type Slot } from './slots.ts';
import { TreeSearch, type Candidate } from './tree-search.ts';

export interface SearchResult {
  readonly slots: readonly Slot[];
  readonly candidates: readonly Candidate[];
}

/** Passing one makes a limit take a random sample of hosts and providers. */
export type Shuffle = <Item>(items: Item[]) => Item[];

/** Trees take turns, one candidate each, so that a limit spreads over hosts. */
export function* search(fleet: Fleet, request: CandidateRequest, shuffle?: Shuffle): Generator<void, SearchResult> {
  fleet.assertKnown(
    request.groups.flatMap(({ resources }) => [...resources.keys()]),
    [request.rootTraits, ...request.groups.map(({ traits }) => traits)].flatMap(namesIn),
  );
  const slots = slotsOf(request);
  const most = mostCandidates(slots.length);
  const candidates: Candidate[] = [];
  const isNew = noveltyTest();

  let round: Iterable<TreeSearch | 'pause'> = treeSearches(fleet, request, slots, shuffle);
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
      unfinished.push(tree);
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
  request: CandidateRequest,
  slots: readonly Slot[],
  shuffle: Shuffle | undefined,
): Generator<TreeSearch | 'pause'> {
  const budget = new Budget();
  const sources = slots.map((slot) => sourceFor(fleet, slot, budget));
  const rivalries = rivalriesOf(slots, request.isolate);
  const possible = possibleAnchors(fleet, request, sources);
  const roots = shuffle ? shuffle([...possible]) : possible;

  const visited = new Set<string>();
  for (const rootUuid of roots) {
    if (budget.pauseIsDue()) yield 'pause';
    budget.spend(1);
    const anchor = fleet.trees.get(rootUuid);
    if (!anchor || visited.has(rootUuid) || !passes(anchor.root.traits, request.rootTraits)) continue;
    visited.add(rootUuid);
    const options = optionsIn(anchor, sources, budget);
    if (!options || !allAreServed(rivalries, options, budget)) continue;
    yield new TreeSearch(request, slots, shuffle ? options.map(shuffle) : options, budget);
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
