import { hostname } from 'node:os';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Step, StepState } from '../../api/schemas.ts';
import type { Plan, StepKind } from '../../api/schemas.ts';
import { Executor, type Terms } from '../../executor/executor.ts';
import { Link } from '../../executor/link.ts';
import { idleHostsOf } from '../../executor/scale-in.ts';
import type { Outcome } from '../../executor/step-run.ts';
import { describeStep } from '../../frontend/describe-step.ts';
import { collect, groupBy, unique } from '../../support/collections.ts';
import { plural } from '../../support/text.ts';
import { connectionTo } from '../login.ts';
import { durationWithin, httpUrl, wholeNumber } from '../options.ts';
import { TerminalDisplay } from '../output/executor-display.ts';
import { pauseLines } from '../output/plan-report.ts';
import { BERTH, printJson, say, printTable } from '../output/print.ts';
import { PLATFORMS, platformTimeoutOption } from '../platforms.ts';
import { connect, remoteCommand, type WriteFlags } from '../remote.ts';
import { type WorkFlags, kindsFor, workFrom } from '../run-work.ts';

const RETRIES_OF_KNOWN_ERRORS = 3;
const OPEN_STATES: readonly StepState[] = ['waiting', 'pending', 'running'];
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** npx passes on the Ctrl-C that the terminal has already delivered. */
const ECHO_MS = 100;

interface RunOptions extends WriteFlags, WorkFlags {
  readonly plan?: number;
  readonly parallel: number;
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
      'berth run --platform gce --watch --parallel 8 --stop-idle 10m',
      'berth run --plan 12 --exec ./move.sh --parallel 4',
      'berth run --plan 7 --platform nova --maintain ./patch-and-reboot --check ./healthy',
      "berth run --watch --exec ./step.sh --retry-on 'is locked|timed out'",
    ],
  })
    .addOption(
      new Option('--platform <name>', 'the platform that carries out the steps')
        .choices(Object.keys(PLATFORMS))
        .conflicts('exec'),
    )
    .addOption(
      new Option('--name <source>', "the name that it is synced under (default: the platform's)").conflicts('exec'),
    )
    .addOption(platformTimeoutOption())
    .option('--exec <command>', 'a shell command; it gets the step as JSON on standard input')
    .option('--maintain <command>', "a shell command for a roll's hosts; it gets the step too, and BERTH_HOST")
    .option('--check <command>', 'run after --maintain, again and again until it passes or the step times out')
    .option('--log-dir <folder>', "keep each attempt's whole output there, in a file for each host")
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
    .addOption(
      new Option('--stop-idle <duration>', "stop the platform's hosts that have been empty this long")
        .argParser(durationWithin('0s', '365d'))
        .conflicts('plan'),
    )
    .option('--machine-url <url>', 'where the machines that it starts find Berth (default: --url)', httpUrl)
    .option('--dry-run', 'only list the steps that are open, and the hosts that --stop-idle would stop')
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
      kinds: kindsFor(options),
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
  const kinds = options.platform && kindsFor(options);
  const isToRun = ({ state, kind }: Step): boolean => OPEN_STATES.includes(state) && (kinds?.includes(kind) ?? true);
  const steps: Step[] = [];
  for (const id of options.plan === undefined ? await running() : [options.plan])
    steps.push(...(await client.getPlan(id)).steps.filter(isToRun));
  const { stopIdle, name: source = options.platform } = options;
  const idle = stopIdle === undefined || !source ? undefined : await idleHostsOf(client, source, stopIdle);
  if (options.json) printJson({ dry_run: true, steps, idle_hosts: idle });
  else
    say(
      `Would run ${plural(steps.length, 'step')}.`,
      ...steps.map((step) => `  Step ${step.id}: ${describeStep(step)}`),
      ...(idle ? [`Would stop ${plural(idle.length, 'idle host')}.`, ...idle.map((name) => `  ${name}`)] : []),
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
  // Only for advice, so a run does without it.
  const showPlan = (id: number): Promise<Plan | undefined> =>
    connect(options)
      .getPlan(id, { signal: AbortSignal.timeout(answerSeconds * 1000) })
      .catch(() => undefined);
  if (options.plan !== undefined) warnOfKinds(await showPlan(options.plan), kindsFor(options), display.tell);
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
  else {
    const id = options.plan ?? steps.find(({ state }) => state !== 'succeeded')?.plan;
    printSummary(steps, id, id === undefined ? undefined : await showPlan(id));
  }
  if (steps.some(({ state }) => state === 'failed' || state === 'unfinished')) process.exitCode = 1;
}

/** A roll would wait for good, with no word of what for. */
function warnOfKinds(plan: Plan | undefined, kinds: readonly StepKind[], tell: (line: string) => void): void {
  const toCome = plan?.goal === 'roll' ? plan.steps.filter(({ finished_at }) => finished_at === null) : [];
  const others = unique(toCome.map(({ kind }) => kind)).filter((kind) => !kinds.includes(kind));
  if (others.length === 0) return;
  const flags = others.includes('maintain_host') ? '--maintain' : '--platform or --exec';
  tell(`This run takes none of the plan's ${others.join(' or ')} steps. Unless another does, add ${flags}.`);
}

function printSummary(steps: readonly Outcome[], plan: number | undefined, now: Plan | undefined): void {
  const rows = steps.flatMap(({ host, state, attempts, duration_ms: ms = 0 }) =>
    host === undefined ? [] : [[host, state, attempts, `${(ms / 1000).toFixed(1)}s`]],
  );
  if (rows.length > 0) {
    say('');
    printTable({ columns: ['host', 'outcome', 'attempts', 'time'], rows });
  }
  const counts = [...groupBy(steps, ({ state }) => state)].map(([state, { length }]) => `${length} ${state}`);
  say(steps.length === 0 ? 'Ran no step.' : `Ran ${plural(steps.length, 'step')}: ${counts.join(', ')}.`);
  if (now?.state === 'paused') say(...pauseLines(now));
  if (plan === undefined) return;
  say(`"${BERTH} plan show ${plan}" has each attempt's output, and "${BERTH} plan wait ${plan}" checks the goal.`);
}
