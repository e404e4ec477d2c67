// What the statuses alone must show.
import { CHECKS } from './verdicts.js';

export function checkFailures(verdicts, { writes, reads, faults }) {
  for (const request of [...writes, ...reads].filter(({ outcome }) => outcome === 'unknown')) {
    const { name, kind, replica, status, body, retryAfter, hung, sentAt, answeredAt } = request;
    const ending = hung ? 'hung' : `got ${status ?? 'no answer'} ${body?.errors?.[0].detail ?? ''}`;
    const subject = `${name} (${kind ?? 'read'}) on the ${replica} replica ${ending}`;
    if (hung || (status !== undefined && !(status === 503 && retryAfter))) verdicts.report(CHECKS.statuses, subject);
    const overlapping = faults.filter(({ beganAt, endedAt }) => beganAt < answeredAt && sentAt < endedAt);
    if (!overlapping.some(({ excuses }) => excuses(request))) verdicts.report(CHECKS.availability, subject);
  }
}
