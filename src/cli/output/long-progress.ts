import type { Progress } from '../../support/progress.ts';
import { warn } from './print.ts';
import { withProgress } from './progress.ts';

const LINE_EVERY_MS = 10_000;

/** For work that can take minutes: where there is no terminal for a spinner, a log gets a line now and then. */
export async function withLongProgress<Result>(
  activity: string,
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  if (process.stderr.isTTY) return withProgress(activity, work);
  let latest = activity;
  const timer = setInterval(() => warn(latest), LINE_EVERY_MS);
  return work((text) => (latest = text)).finally(() => clearInterval(timer));
}
