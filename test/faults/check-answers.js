// What the statuses alone must show.
import { outcomeOf } from './history.js';
import { CHECKS } from './verdicts.js';
import { KINDS } from './writes.js';

export function checkFailures(verdicts, { writes, reads, faults }) {
  for (const request of [...writes, ...reads].filter((each) => outcomeOf(each) === 'unknown')) {
    const { name, replica, status, retryAfter, hung, sentAt, answeredAt } = request;
    const subject = `${name} on the ${replica} replica ${hung ? 'hung' : `got ${status ?? 'no answer'}`}`;
    if (hung || (status !== undefined && !(status === 503 && retryAfter))) verdicts.report(CHECKS.statuses, subject);
    const overlapping = faults.filter(({ beganAt, endedAt }) => beganAt < answeredAt && sentAt < endedAt);
    if (!overlapping.some(({ excuses }) => excuses(request))) verdicts.report(CHECKS.availability, subject);
  }
}

/** A server that refused everything would pass every other check. */
export function checkCoverage(verdicts, { writes, reads }) {
  const lacks = (what) => verdicts.report(CHECKS.coverage, `no ${what}`);
  const accepted = new Set(writes.filter((write) => outcomeOf(write) === 'acknowledged').map(({ kind }) => kind));
  for (const kind of Object.values(KINDS)) if (!accepted.has(kind)) lacks(`"${kind}" was accepted`);
  if (!writes.some(({ lackedRoom }) => lackedRoom)) lacks('claim was refused for lack of room');
  if (!reads.some(({ crossed, seen }) => crossed && seen)) lacks('write was read back from the other replica');
}
