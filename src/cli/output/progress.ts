import ora from 'ora';
import type { Progress } from '../../support/progress.ts';
import { printable } from '../../support/text.ts';
import { warn } from './print.ts';

const LINE_EVERY_MS = 10_000;

/** Shows what is going on, if standard error is a terminal, and leaves no trace. */
export async function withProgress<Result>(
  activity: string,
  work: (progress: (...lines: string[]) => void) => Promise<Result>,
): Promise<Result> {
  const spinner = ora({ text: activity, isSilent: !process.stderr.isTTY, discardStdin: false }).start();
  try {
    return await work((...lines) => (spinner.text = lines.map(printable).join('\n')));
  } finally {
    spinner.stop();
  }
}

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
