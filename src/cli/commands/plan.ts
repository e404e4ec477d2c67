import { Argument, Command, Option } from 'commander';
import type { Plan, PlanRequest } from '../../api/schemas.ts';
import type { BerthClient } from '../../client/client.ts';
import { describeStep } from '../../frontend/describe-step.ts';
import { Failure } from '../../support/failure.ts';
import { duration, wholeNumber } from '../options.ts';
import { EXIT_GOAL_UNMET, printPlan, printPlanList } from '../output/plan-report.ts';
import { DRY_RUN_NOTE, printJson, say, warn } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type RemoteOptions, type WriteFlags } from '../remote.ts';
import { waitCommand } from './plan-wait.ts';

interface GoalOptions extends RemoteOptions {
  readonly select?: string;
  readonly stopBlocked?: boolean;
  readonly assumeSameResources?: boolean;
  readonly makeRoom?: boolean;
  readonly maxMoves?: number;
  readonly rulesOnly?: boolean;
  readonly emptyFor?: number;
}

interface ResolveOptions extends WriteFlags {
  readonly succeeded?: boolean;
  readonly failed?: boolean;
  readonly note?: string;
}

export const assumeSameResources = (): Option =>
  new Option('--assume-same-resources', 'take a consumer with no stored request to need what it holds');
const noMakeRoom = (): Option => new Option('--no-make-room', 'move nobody on other hosts to make room');
const select = (): Option => new Option('--select <selector>', 'the hosts, such as room=a or @name=node-01');
const id = (name: string, from: string): Argument =>
  new Argument(name, `from "berth plan ${from}"`).argParser(wholeNumber(1, 10 ** 14));

export function planCommand(): Command {
  const plan = new Command('plan')
    .description('turn a goal into steps and blockers, and follow them')
    .helpCommand(false);
  for (const command of [...goalCommands(), ...keptPlanCommands(), listCommand(), resolveCommand()])
    plan.addCommand(command);
  return plan;
}

function goalCommands(): Command[] {
  return [
    goalCommand('drain', 'empty hosts for maintenance', '--select @name=node-01')
      .addOption(select().makeOptionMandatory())
      .option('--stop-blocked', 'stop the consumers that cannot move; they keep their allocations')
      .addOption(noMakeRoom())
      .addOption(assumeSameResources()),
    goalCommand('recover', 'place again the consumers of hosts marked down', '--select room=a')
      .addOption(select())
      .addOption(noMakeRoom())
      .addOption(assumeSameResources()),
    goalCommand(
      'rebalance',
      'mend breaches of rules, return to preferred tiers, and even out load or free hosts',
      '--max-moves 10',
    )
      .addOption(select())
      .option('--max-moves <count>', 'the most moves to propose (default: 100)', wholeNumber(0, 10_000))
      .option('--rules-only', 'neither even out load nor free hosts')
      .addOption(assumeSameResources()),
    goalCommand('scale-in', 'stop the hosts from templates that stand empty', '--empty-for 30m')
      .addOption(select())
      .option('--empty-for <duration>', 'how long a host must have been empty (default: 10m)', duration),
  ];
}

function goalCommand(goal: PlanRequest['goal'], description: string, example: string): Command {
  return remoteCommand(goal, description, { examples: [`berth plan ${goal} ${example}`] })
    .addHelpText('after', '\nNothing changes until "berth plan start". Exit status: 3 if there are blockers.')
    .action(async (options: GoalOptions) => {
      const request = {
        goal,
        select: options.select,
        stop_blocked: options.stopBlocked,
        assume_same_resources: options.assumeSameResources,
        make_room: options.makeRoom === false ? false : undefined,
        max_moves: options.maxMoves,
        rules_only: options.rulesOnly,
        empty_for_seconds: options.emptyFor,
      };
      const plan = await withProgress('Planning', () => connect(options).createPlan(request));
      printPlan(plan, options);
      if (plan.blockers.length > 0) process.exitCode = EXIT_GOAL_UNMET;
    });
}

function keptPlanCommands(): Command[] {
  const onPlan = (
    name: string,
    description: string,
    call: (client: BerthClient, plan: number, options: { dry_run?: boolean }) => Promise<Plan>,
    isUnmet: (plan: Plan) => boolean,
  ): Command =>
    remoteCommand(name, description, { examples: [`berth plan ${name} 12`] })
      .addArgument(id('<id>', 'list'))
      .action(async (planId: number, options: WriteFlags) => {
        const plan = await withProgress(`Plan ${planId}`, () =>
          call(connect(options), planId, { dry_run: options.dryRun }),
        );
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
      (client, ...rest) => client.startPlan(...rest),
      hasLeftAny,
    )
      .option('--dry-run', 'only say what the steps would be now')
      .addHelpText('after', exitHelp),
    onPlan(
      'cancel',
      'cancel the steps that no executor has taken',
      (client, ...rest) => client.cancelPlan(...rest),
      isIncomplete,
    )
      .option('--dry-run', 'only say what would be cancelled')
      .addHelpText('after', '\nExit status: 3 if the plan had ended as incomplete already.'),
    onPlan(
      'show',
      "show a plan's progress, and each attempt's output",
      (client, plan) => client.getPlan(plan),
      hasLeftAny,
    ).addHelpText('after', exitHelp),
    waitCommand().addArgument(id('<id>', 'list')),
  ];
}

function listCommand(): Command {
  return remoteCommand('list', 'list plans, newest first', { isList: true, examples: ['berth plan list'] })
    .option('--limit <count>', 'how many of the newest plans', wholeNumber(1, 5000), 50)
    .action(async (options: RemoteOptions & { limit: number }) => {
      const { plans } = await connect(options).listPlans({ limit: options.limit });
      printPlanList(plans, options);
      if (plans.length === options.limit) warn(`These are the newest ${options.limit} plans. --limit shows more.`);
    });
}

function resolveCommand(): Command {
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
