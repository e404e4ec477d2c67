import { explain, type Explanation } from '../candidates/explain.ts';
import type { CandidateRequest } from '../candidates/request.ts';
import { search, type SearchResult } from '../candidates/search.ts';
import { paced } from './pacing.ts';
import type { Service } from './service.ts';

export async function findCandidates({ mirror, settings }: Service, request: CandidateRequest): Promise<SearchResult> {
  return paced(search(await mirror.current(), request, settings.randomizeCandidates ? shuffle : undefined));
}

function shuffle<Item>(items: Item[]): Item[] {
  for (let last = items.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [items[last], items[other]] = [items[other]!, items[last]!];
  }
  return items;
}

export async function explainRequest({ mirror }: Service, request: CandidateRequest): Promise<Explanation> {
  return paced(explain(await mirror.current(), request));
}
