// Holds every read to the replay. It must show a state no older than the last write acknowledged before it was sent,
// and no newer than the writes sent before it was answered.
import { isDeepStrictEqual } from 'node:util';
import { CHECKS } from '../verdicts.js';

/** `reads` are in the order in which they were sent. */
export function checkReads(verdicts, reads, versionsByPath) {
  const timelines = new Map([...versionsByPath].map(([path, versions]) => [path, timelineOf(versions)]));
  for (const read of reads) {
    const allowed = timelines.get(read.path)(read);
    if (allowed.some((value) => isDeepStrictEqual(value, read.seen))) continue;
    const [seen, ...expected] = [read.seen, ...allowed].map((value) => JSON.stringify(value));
    verdicts.report(
      CHECKS.reads,
      `${read.name} on the ${read.replica} replica gave ${seen}, not ${expected.join(' or ')}`,
    );
  }
}

/** Returns a function from each read in turn to the values it may show. */
function timelineOf(versions) {
  // A version is binding once it, or any later one, has been acknowledged.
  const bindingAt = versions.map(({ write }) => (write?.outcome === 'acknowledged' ? write.answeredAt : Infinity));
  for (let index = versions.length - 2; index >= 0; index--) {
    bindingAt[index] = Math.min(bindingAt[index], bindingAt[index + 1]);
  }
  let oldest = 0;
  return ({ sentAt, answeredAt }) => {
    while (bindingAt[oldest + 1] < sentAt) oldest++;
    let newest = oldest;
    while (versions[newest + 1]?.write.sentAt < answeredAt) newest++;
    return versions.slice(oldest, newest + 1).map(({ value }) => value);
  };
}
