import { namesIn, type Filter } from '../fleet/filters.ts';

export const MAX_GROUPS = 128;

/** The unsuffixed group may spread over providers, class by class. One provider serves each other group. */
export interface RequestGroup {
  readonly suffix: string;
  readonly resources: ReadonlyMap<string, number>;
  readonly traits: Filter;
  readonly aggregates: Filter;
  readonly inTree: string | undefined;
}

export interface CandidateRequest {
  readonly groups: readonly RequestGroup[];
  /** No two suffixed groups may have the same provider. */
  readonly isolate: boolean;
  /** In each list of suffixes, one group's provider is above or equal to all the others'. */
  readonly sameSubtree: readonly (readonly string[])[];
  readonly rootTraits: Filter;
  /** For clients that predate trees: a candidate draws on at most one provider of any tree. */
  readonly oneProviderPerTree: boolean;
  readonly limit: number | undefined;
}

export function namesUsedBy({ groups, rootTraits }: CandidateRequest): { classes: string[]; traits: string[] } {
  return {
    classes: groups.flatMap(({ resources }) => [...resources.keys()]),
    traits: [rootTraits, ...groups.map(({ traits }) => traits)].flatMap(namesIn),
  };
}
