// The rate of first claims, from many clients at once.
import { SMALL_CLAIM, SMALL_CLAIMS_PER_HOST, ZONES } from '../fleet/plan.js';
import { CLIENTS, measureWarmRate } from '../load.js';
import { checkCandidateCount } from './checks.js';
import { smallClaimOn, withHoldings } from './holdings.js';
import { candidatesPath, flatQuery } from './queries.js';

export const CHOICES = 50;
const MOST_CLAIMS = 2_000_000;

export const claimsSpread = claimWorkload({
  name: 'claims-spread',
  about: `${CLIENTS} clients claim on the flat hosts in turn`,
  room: (fleet) => fleet.hosts * SMALL_CLAIMS_PER_HOST,
  choose: ({ fleet }, turn) => smallClaimOn(fleet.flatHost(turn)),
});

export const claimsHot = claimWorkload({
  name: 'claims-hot',
  about: `${CLIENTS} clients claim on one provider`,
  room: () => MOST_CLAIMS,
  choose: ({ fleet }) => smallClaimOn(fleet.uuid('pool')),
});

export const findAndClaim = claimWorkload({
  name: 'find-and-claim',
  about: `${CLIENTS} clients ask for up to ${CHOICES} candidates in a zone, and claim one`,
  // Half, because a random choice does not fill the hosts evenly.
  room: (fleet) => (ZONES * choicesIn(fleet) * SMALL_CLAIMS_PER_HOST) / 2,
  choose: findCandidate,
});

const choicesIn = (fleet) => Math.min(CHOICES, Math.floor(fleet.hosts / ZONES));

export async function findCandidate({ api, fleet }, turn) {
  const choices = choicesIn(fleet);
  const answer = await api.get(candidatesPath(flatQuery(SMALL_CLAIM, fleet.zone(turn), choices)));
  checkCandidateCount(answer, choices);
  return answer.allocation_requests[Math.floor(Math.random() * choices)].allocations;
}

/** Stops early rather than outgrow its `room`, so that a refusal is never the benchmark's own doing. */
function claimWorkload({ name, about, room, choose }) {
  const run = (target, { seconds }) =>
    withHoldings(target, ({ claim }) => {
      const times = Math.min(MOST_CLAIMS, room(target.fleet));
      return measureWarmRate({ seconds, times }, async (turn) => claim(await choose(target, turn)));
    });
  return { name, about, run };
}
