// A workload is `{ name, about, onlyByName?, run }`. `run({ api, fleet }, options)` leaves the fleet as it found it,
// throws on a wrong answer, and returns a figure: `{ value, unit: 'ms' | '/s', ...details }`. It may instead return
// several, each with a `name`. Listing it here gives it --only, --help, --runs and the ratio.
import { candidatesFlat, candidatesNested, candidatesNone, candidatesOne, candidatesWide } from './candidates.js';
import { claimsHot, claimsSpread, findAndClaim } from './claims.js';
import { hardSearches } from './hard-searches.js';
import { placements, placementsFirstFew, placementsScripted } from './placements.js';
import { projectUsage } from './project-usage.js';

export const WORKLOADS = [
  candidatesFlat,
  candidatesNested,
  candidatesWide,
  candidatesOne,
  candidatesNone,
  claimsSpread,
  claimsHot,
  findAndClaim,
  placements,
  placementsScripted,
  placementsFirstFew,
  projectUsage,
  hardSearches,
];

export const USUAL_WORKLOADS = WORKLOADS.filter(({ onlyByName }) => !onlyByName);
