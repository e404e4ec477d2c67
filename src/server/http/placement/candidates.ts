import type { CandidateRequest } from '../../../core/candidates/request.ts';
import { Memo } from '../../../support/memo.ts';
import { paced } from '../../../support/pacing.ts';
import { findCandidates } from '../../operations/scheduling/candidates.ts';
import { route } from '../route.ts';
import { candidatesJson } from './candidate-json.ts';
import { parseCandidateQuery } from './candidate-query.ts';

/** A scheduler asks the same for each server of a flavour. Only the question is kept, never an answer. */
const requests = new Memo<CandidateRequest>(256, 2048);

export const candidateRoutes = [
  route('GET /allocation_candidates', 'placement:allocation_candidates:list', async ({ service, query, version }) => {
    const asked = query();
    const request = requests.get(`${version} ${asked.text}`, () => parseCandidateQuery(asked, version));
    const result = await findCandidates(service, request);
    return { chunks: await paced(candidatesJson(result, version)) };
  }),
];
