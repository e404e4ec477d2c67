import { paced } from '../../../support/pacing.ts';
import { findCandidates } from '../../operations/scheduling/candidates.ts';
import { route } from '../route.ts';
import { candidatesJson } from './candidate-json.ts';
import { parseCandidateQuery } from './candidate-query.ts';

export const candidateRoutes = [
  route('GET /allocation_candidates', 'placement:allocation_candidates:list', async ({ service, query, version }) => {
    const result = await findCandidates(service, parseCandidateQuery(query(), version));
    return { chunks: await paced(candidatesJson(result, version)) };
  }),
];
