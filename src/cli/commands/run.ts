import { hostname } from 'node:os';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Step, StepState } from '../../api/schemas.ts';
import { accountOfCommand, runAttempt } from '../../executor/attempt.ts';
import { platformWork } from '../../executor/platform-work.ts';
import { describeStep } from '../../frontend/describe-step.ts';
import { Executor, type Terms } from '../../executor/executor.ts';
import { Link } from '../../executor/link.ts';
import { secretsIn } from '../../executor/secrets.ts';
import type { Outcome } from '../../executor/step-run.ts';
import { collect, groupBy } from '../../support/collections.ts';
import { Failure } from '../../support/failure.ts';
import { plural } from '../../support/text.ts';
import { connectionTo } from '../login.ts';
import { durationWithin, wholeNumber } from '../options.ts';
import { TerminalDisplay } from '../output/executor-display.ts';
import { BERTH, printJson, say } from '../output/print.ts';
import { connectTo, PLATFORMS, platformTimeoutOption, type PlatformFlags, type PlatformName } from '../platforms.ts';
import { connect, remoteCommand, type WriteFlags } from '../remote.ts';

const RETRIES_OF_KNOWN_ERRORS = 3;
const OPEN_STATES: readonly StepState[] = ['waiting', 'pending', 'running'];
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** npx passes on the Ctrl-C that the terminal has already delivered. */
const ECHO_MS = 100;

interface RunOptions extends WriteFlags, PlatformFlags {
  readonly exec?: string;
  readonly platform?: PlatformName;
  readonly name?: string;
  readonly plan?: number;
  readonly parallel: number;
  readonly timeout: number;
  readonly retriesOnError?: number;
  readonly retryOn?: RegExp;
  readonly maxFailures?: number;
  readonly lease: number;
  readonly watch?: boolean;
}

export function runCommand(): Command {
  return remoteCommand('run', 'carry out the steps of started plans, on a platform or with a command of yours', {
    examples: [
      'berth run --platform incus',
      'berth run --plan 12 --exec ./move.sh --parallel 4',
      "berth run --watch --exec ./step.sh --retry-on 'is locked|timed out'",
    ],
  })
    .addOption(
      new Option('--platform <name>', 'the platform that makes the moves')
        .choices(Object.keys(PLATFORMS))
        .conflicts('exec'),
    )
    .addOption(
      new Option('--name <source>', "the name that it is synced under (default: the platform's)").conflicts('exec'),
    )
    .addOption(platformTimeoutOption())
    .option('--exec <command>', 'a shell command; it gets the step as JSON on standard input')
    .option('--plan <id>', 'only the steps of this plan', wholeNumber(1, 10 ** 14))
    .option('--parallel <count>', 'how many steps at once', wholeNumber(1, 256), 1)
    .addOption(
      new Option('--timeout <duration>', 'end an attempt after this long; 0 for never')
        .argParser(durationWithin('0s', '7d'))
        .default(3600, '1h'),
    )
    .option(
      '--retries-on-error <count>',
      'retry a failed attempt (default: 0; 3 with --retry-on)',
      wholeNumber(0, 1000),
    )
    .option('--retry-on <regex>', 'retry only the failures whose output matches', pattern)
    .option('--max-failures <count>', 'take no more steps once this many have failed', wholeNumber(1, 10 ** 9))
    .addOption(
      new Option('--lease <duration>', 'how long a step stays with an executor that Berth does not hear from')
        .argParser(durationWithin('1s', '1d'))
        .default(60, '1m'),
    )
    .option('--watch', 'keep waiting for steps, as growth from templates needs')
    .option('--dry-run', 'only list the steps that are open')
    .addHelpText('after', '\nExit status: 0, or 1 if a step that it took failed or was left unfinished.')
    .action((options: RunOptions) => (options.dryRun ? listOpenSteps(options) : run(options)));
}

function pattern(value: string): RegExp {
  try {
    return new RegExp(value, 'm');
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
}

async function workFrom(
  options: RunOptions,
  tell: (line: string) => void,
): Promise<Pick<Terms, 'attempt' | 'account'>> {
  const { exec: command, platform, timeout: timeoutSeconds } = options;
  if (platform)
    return platformWork(
      { connector: await connectTo(platform, options), source: options.name ?? platform, timeoutSeconds },
      () => connect(options),
      tell,
    );
  if (command === undefined)
    throw new Failure(
      `Give --platform ${Object.keys(PLATFORMS).join('|')}, or --exec with a command that carries out a step.`,
    );
  // An unset shell variable would otherwise report every step as done.
  if (command.trim() === '') throw new Failure('--exec is empty. Give the command that carries out a step.');
  const job = { command, timeoutSeconds, secrets: secretsIn(process.env, options.token) };
  return { attempt: (step, cut) => runAttempt(job, step, cut), account: accountOfCommand };
}

function termsFrom(options: RunOptions): Omit<Terms, 'attempt' | 'account'> {
  const { plan, parallel, retryOn, maxFailures = Infinity, watch = false } = options;
  return {
    retries: options.retriesOnError ?? (retryOn ? RETRIES_OF_KNOWN_ERRORS : 0),
    retryOn,
    request: {
      executor: `${hostname()}:${process.pid}`,
      plan,
      source: options.name ?? options.platform,
      lease_seconds: options.lease,
    },
    parallel,
    maxFailures,
    watch,
  };
}

async function listOpenSteps(options: RunOptions): Promise<void> {
  const client = connect(options);
  const running = async (): Promise<number[]> =>
    (await collect(client.plans())).filter(({ state }) => state === 'running').map(({ id }) => id);
  const steps: Step[] = [];
  for (const id of options.plan === undefined ? await running() : [options.plan])
    steps.push(...(await client.getPlan(id)).steps.filter(({ state }) => OPEN_STATES.includes(state)));
  if (options.json) printJson({ dry_run: true, steps });
  else
    say(
      `Would run ${plural(steps.length, 'step')}.`,
      ...steps.map((step) => `  Step ${step.id}: ${describeStep(step)}`),
    );
}

async function run(options: RunOptions): Promise<void> {
  const display = new TerminalDisplay(options.json ?? false);
  const terms = { ...termsFrom(options), ...(await workFrom(options, display.tell)) };
  const answerSeconds = Math.min(30, Math.max(5, options.lease / 4));
  const link = new Link(
    () => connectionTo(options, process.env),
    { answerSeconds, waitsForever: terms.watch },
    display.tell,
  );
  const executor = new Executor(link, terms, display);
  let firstSignalAt: number | undefined;
  const onSignal = (): void => {
    if (firstSignalAt === undefined) executor.windDown();
    else if (performance.now() - firstSignalAt > ECHO_MS) executor.abandon();
    firstSignalAt ??= performance.now();
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  if (terms.watch) display.tell('Waiting for steps. Ctrl-C stops.');
  const steps = await executor.run().finally(() => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    display.close();
  });
  if (options.json) printJson({ steps });
  else printSummary(steps, options.plan);
  if (steps.some(({ state }) => state === 'failed' || state === 'unfinished')) process.exitCode = 1;
}

function printSummary(steps: readonly Outcome[], asked: number | undefined): void {
  const counts = [...groupBy(steps, ({ state }) => state)].map(([state, { length }]) => `${length} ${state}`);
  say(steps.length === 0 ? 'Ran no step.' : `Ran ${plural(steps.length, 'step')}: ${counts.join(', ')}.`);
  const plan = asked ?? steps.find(({ state }) => state !== 'succeeded')?.plan;
  if (plan === undefined) return;
  say(`"${BERTH} plan show ${plan}" has each attempt's output, and "${BERTH} plan wait ${plan}" checks the goal.`);
}
