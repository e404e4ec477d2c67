import ora from 'ora';
import type { Progress } from '../../support/progress.ts';
import { printable } from '../../support/text.ts';

/** Shows what is going on, if standard error is a terminal, and leaves no trace. */
export async function withProgress<Result>(
  activity: string,
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  const spinner = ora({ text: activity, isSilent: !process.stderr.isTTY, discardStdin: false }).start();
  try {
    return await work((text) => (spinner.text = printable(text)));
  } finally {
    spinner.stop();
  }
}
