// The commands on a plan that has been made.
import { Argument, type Command, Option } from 'commander';
import type { Plan } from '../../api/schemas.ts';
import { BerthClient } from '../../client/client.ts';
import { describeStep } from '../../frontend/describe-step.ts';
import { Failure } from '../../support/failure.ts';
import { wholeNumber } from '../options.ts';
import { EXIT_GOAL_UNMET, domainLines, headline, printPlan } from '../output/plan-report.ts';
import { DRY_RUN_NOTE, printJson, say, warn } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { type RemoteOptions, type WriteFlags, connect, remoteCommand } from '../remote.ts';
import { waitCommand, watchPlan } from './plan-wait.ts';

interface PlanFlags extends WriteFlags {
  readonly skip?: boolean;
  readonly follow?: boolean;
}

interface ResolveOptions extends WriteFlags {
  readonly succeeded?: boolean;
  readonly failed?: boolean;
  readonly note?: string;
}

const id = (name: string, from: string): Argument =>
  new Argument(name, `from "berth plan ${from}"`).argParser(wholeNumber(1, 10 ** 14));

export function keptPlanCommands(): Command[] {
  const onPlan = (
    name: string,
    description: string,
    call: (client: BerthClient, plan: number, flags: PlanFlags) => Promise<Plan>,
    isUnmet: (plan: Plan) => boolean,
  ): Command =>
    remoteCommand(name, description, { examples: [`berth plan ${name} 12`] })
      .addArgument(id('<id>', 'list'))
      .action(async (planId: number, options: PlanFlags) => {
        if (options.follow) await follow(planId, options);
        const plan = await withProgress(`Plan ${planId}`, () => call(connect(options), planId, options));
        printPlan(plan, options);
        if (isUnmet(plan)) process.exitCode = EXIT_GOAL_UNMET;
      });
  const isIncomplete = ({ state }: Plan): boolean => state === 'incomplete';
  const hasLeftAny = (plan: Plan): boolean => isIncomplete(plan) || plan.left_count > 0;
  const exitHelp = '\nExit status: 3 if the plan is incomplete, or has ended and somebody is left on its hosts.';
  return [
    onPlan(
      'start',
      "cordon a plan's hosts and hold its destinations",
      (client, plan, { dryRun }) => client.startPlan(plan, { dry_run: dryRun }),
      hasLeftAny,
    )
      .option('--dry-run', 'only say what the steps would be now')
      .addHelpText('after', exitHelp),
    onPlan(
      'cancel',
      'cancel the steps that no executor has taken',
      (client, plan, { dryRun }) => client.cancelPlan(plan, { dry_run: dryRun }),
      isIncomplete,
    )
      .option('--dry-run', 'only say what would be cancelled')
      .addHelpText('after', '\nExit status: 3 if the plan had ended as incomplete already.'),
    onPlan('pause', 'offer no more steps until it is resumed', (client, plan) => client.pausePlan(plan), isIncomplete),
    onPlan(
      'resume',
      'go on with a paused plan; a roll tries its failed hosts again',
      (client, plan, { skip }) => client.resumePlan(plan, { skip }),
      isIncomplete,
    ).option('--skip', 'go on without them; they stay cordoned'),
    onPlan(
      'show',
      "show a plan's progress, and each attempt's output",
      (client, plan) => client.getPlan(plan),
      hasLeftAny,
    )
      .option('--follow', 'first draw its progress, by domain for a roll, until it ends or pauses')
      .addHelpText('after', exitHelp),
    waitCommand().addArgument(id('<id>', 'list')),
  ];
}

/** A terminal has one picture that changes. A log gets each line when it has changed. */
async function follow(planId: number, options: RemoteOptions): Promise<void> {
  let shown: string[] = [];
  await withProgress(`Plan ${planId}`, (progress) =>
    watchPlan(planId, options, (plan) => {
      const lines = [headline(plan), ...domainLines(plan)];
      if (process.stderr.isTTY) progress(...lines);
      else for (const line of lines.filter((each) => !shown.includes(each))) (options.json ? warn : say)(line);
      shown = lines;
    }),
  );
}

export function retryCommand(): Command {
  return remoteCommand('retry', "try a failed step again; in a roll, its host's whole turn", {
    examples: ['berth plan retry 31'],
  })
    .addArgument(id('<step>', 'show'))
    .action(async (stepId: number, options: RemoteOptions) =>
      printPlan(await withProgress(`Step ${stepId}`, () => connect(options).retryStep(stepId)), options),
    );
}

export function resolveCommand(): Command {
  return remoteCommand('resolve', 'say how a step ended, in place of an executor', {
    examples: ['berth plan resolve 31 --failed --note "It is still on node-01."'],
  })
    .addArgument(id('<step>', 'show'))
    .addOption(new Option('--succeeded', 'it was carried out, so the ledger follows').conflicts('failed'))
    .option('--failed', 'it was not, so its hold is released')
    .option('--note <text>', 'why, for "berth plan show"')
    .option('--dry-run', 'only say how the step would end')
    .action(async (stepId: number, options: ResolveOptions) => {
      if (!options.succeeded && !options.failed) throw new Failure('Say how it ended, with --succeeded or --failed.');
      const outcome = options.succeeded ? 'succeeded' : 'failed';
      const result = { outcome, force: true, note: options.note } as const;
      const step = await withProgress(`Step ${stepId}`, () =>
        connect(options).reportResult(stepId, result, { dry_run: options.dryRun }),
      );
      if (options.json) printJson(step);
      else
        say(
          `Step ${step.id} of plan ${step.plan} (${describeStep(step)}): ${step.state}. ${step.note}`,
          ...(options.dryRun ? [DRY_RUN_NOTE] : []),
        );
      if (step.state !== outcome) process.exitCode = 1;
    });
}
