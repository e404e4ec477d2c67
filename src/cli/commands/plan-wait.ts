// `berth plan wait`: the check before a host is powered off.
import { Option, type Command } from 'commander';
import type { Plan } from '../../api/schemas.ts';
import { Link } from '../../executor/link.ts';
import { pause } from '../../executor/pause.ts';
import { connectionTo } from '../login.ts';
import { durationWithin } from '../options.ts';
import { describeProgress, EXIT_GOAL_UNMET, goalLines, headline, pauseLines } from '../output/plan-report.ts';
import { BERTH, printJson, say, warn } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { remoteCommand, type RemoteOptions } from '../remote.ts';

const ASK_EVERY_MS = 500;
/** A large plan takes long to read, and waiting for it must not keep a replica busy. */
const PAUSE_PER_MS_OF_READING = 10;
const ANSWER_SECONDS = 60;

interface WaitOptions extends RemoteOptions {
  readonly timeout?: number;
}

export function waitCommand(): Command {
  return remoteCommand('wait', 'wait for a plan to end, and check its goal against the ledger', {
    examples: ['berth plan wait 12 --timeout 2h && ssh node-01 poweroff'],
  })
    .addOption(
      new Option('--timeout <duration>', 'give up after this long; 0 looks once (default: no limit)').argParser(
        durationWithin('0s', '7d'),
      ),
    )
    .addHelpText(
      'after',
      '\nExit status: 0 only if the plan has ended and its goal holds now, 3 if not, and 1 for an error.',
    )
    .action(wait);
}

async function wait(id: number, options: WaitOptions): Promise<void> {
  const plan = await withProgress(`Plan ${id}`, (progress) =>
    watchPlan(id, options, (seen) => progress(`Plan ${id}: ${describeProgress(seen)}`)),
  );
  if (!plan?.goal_holds) process.exitCode = EXIT_GOAL_UNMET;
  if (!plan) warn(`Berth did not answer in time, so the state of plan ${id} is not known.`);
  else if (options.json) printJson(plan);
  else if (plan.state === 'proposed') say(`Plan ${id} has not been started. Next: ${BERTH} plan start ${id}`);
  else if (plan.state === 'paused') say(headline(plan), ...pauseLines(plan));
  else say(headline(plan), ...(plan.state === 'running' ? ['It has not ended in time.'] : goalLines(plan)));
}

/** The plan as it was last seen. It outlasts a restart of Berth, as an executor does. */
export async function watchPlan(
  id: number,
  options: WaitOptions,
  show: (running: Plan) => void,
): Promise<Plan | undefined> {
  const link = new Link(
    () => connectionTo(options, process.env),
    { answerSeconds: ANSWER_SECONDS, waitsForever: false },
    warn,
  );
  const { timeout } = options;
  const timeUp = timeout === undefined ? new AbortController().signal : AbortSignal.timeout(Math.ceil(timeout * 1000));
  for (let last: Plan | undefined; ;) {
    const askedMs = performance.now();
    const plan = await link.persist((client) => client.getPlan(id), timeUp);
    if (plan?.state !== 'running' || timeUp.aborted) return plan ?? last;
    last = plan;
    show(plan);
    await pause(Math.max(ASK_EVERY_MS, (performance.now() - askedMs) * PAUSE_PER_MS_OF_READING), timeUp);
  }
}
