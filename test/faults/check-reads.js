// Holds every read to the replay. It must show a state no older than the last write acknowledged before it was sent,
// and no newer than the writes sent before it was answered.
import { outcomeOf } from './history.js';
import { CHECKS } from './verdicts.js';
import { canonical, emptyState, paths, views } from './views.js';

const EMPTY_PROJECT = canonical(views.project(emptyState()));

/** `reads` are in the order in which they were sent. */
export function checkReads(verdicts, reads, versionsByPath) {
  const timelines = new Map();
  for (const read of reads) {
    if (read.seen === undefined) continue;
    if (!timelines.has(read.path)) timelines.set(read.path, timelineOf(read.path, versionsByPath.get(read.path) ?? []));
    const allowed = timelines.get(read.path)(read);
    if (!allowed.includes(read.seen)) {
      verdicts.report(
        CHECKS.reads,
        `${read.name} on the ${read.replica} replica gave ${read.seen}, not ${allowed.join(' or ')}`,
      );
    }
  }
}

/** Returns a function from each read in turn to the values it may show. */
function timelineOf(path, written) {
  const initial = { value: path.startsWith(paths.project('')) ? EMPTY_PROJECT : canonical(null) };
  const versions = [initial, ...written];
  // A version is binding once it, or any later one, has been acknowledged.
  const bindingAt = versions.map(({ write }) =>
    write && outcomeOf(write) === 'acknowledged' ? write.answeredAt : Infinity,
  );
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
