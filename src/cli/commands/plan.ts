import { Command, Option } from 'commander';
import type { PlanRequest } from '../../api/schemas.ts';
import { duration, wholeNumber } from '../options.ts';
import { EXIT_GOAL_UNMET, printPlan, printPlanList } from '../output/plan-report.ts';
import { warn } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type RemoteOptions, type WriteFlags } from '../remote.ts';
import { keptPlanCommands, resolveCommand, retryCommand } from './plan-control.ts';

interface GoalOptions extends WriteFlags {
  readonly select?: string;
  readonly stopBlocked?: boolean;
  readonly assumeSameResources?: boolean;
  readonly makeRoom?: boolean;
  readonly maxMoves?: number;
  readonly rulesOnly?: boolean;
  readonly emptyFor?: number;
  readonly by?: string;
  readonly batch?: number;
  readonly maxFailures?: number;
  readonly drain?: boolean;
  readonly rebalance?: boolean;
}

export const assumeSameResources = (): Option =>
  new Option('--assume-same-resources', 'take a consumer with no stored request to need what it holds');
const noMakeRoom = (): Option => new Option('--no-make-room', 'move nobody on other hosts to make room');
const onlyIfOff = (flag: boolean | undefined): false | undefined => (flag === false ? flag : undefined);
const select = (): Option => new Option('--select <selector>', 'the hosts, such as room=a or @name=node-01');

export function planCommand(): Command {
  const plan = new Command('plan')
    .description('turn a goal into steps and blockers, and follow them')
    .helpCommand(false);
  for (const command of [...goalCommands(), ...keptPlanCommands(), listCommand(), retryCommand(), resolveCommand()])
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
    goalCommand(
      'roll',
      'drain hosts in batches, run a command on each, and put them back',
      '--select os=old --by label:rack --batch 3',
    )
      .addOption(select())
      .option('--by <domain>', 'label:KEY; no batch has hosts with different values')
      .option('--batch <count>', 'the most hosts at once (default: 1)', wholeNumber(1, 1000))
      .option('--max-failures <count>', 'pause once this many hosts have failed (default: 1)', wholeNumber(1, 10 ** 6))
      .option('--stop-blocked', 'stop the consumers that cannot move, and start them again afterwards')
      .option('--no-drain', 'move and cordon nothing')
      .option('--no-rebalance', 'do not even out the load at the end')
      .addOption(noMakeRoom())
      .addOption(assumeSameResources()),
    goalCommand('scale-in', 'stop the hosts from templates that stand empty', '--empty-for 30m')
      .addOption(select())
      .option('--empty-for <duration>', 'how long a host must have been empty (default: 10m)', duration),
  ];
}

function goalCommand(goal: PlanRequest['goal'], description: string, example: string): Command {
  return remoteCommand(goal, description, { examples: [`berth plan ${goal} ${example}`] })
    .option('--dry-run', 'store no plan, as for polling')
    .addHelpText('after', '\nNothing changes until "berth plan start". Exit status: 3 if there are blockers.')
    .action(async (options: GoalOptions) => {
      const request = {
        goal,
        select: options.select,
        stop_blocked: options.stopBlocked,
        assume_same_resources: options.assumeSameResources,
        make_room: onlyIfOff(options.makeRoom),
        drain: onlyIfOff(options.drain),
        rebalance: onlyIfOff(options.rebalance),
        by: options.by,
        batch: options.batch,
        max_failures: options.maxFailures,
        max_moves: options.maxMoves,
        rules_only: options.rulesOnly,
        empty_for_seconds: options.emptyFor,
      };
      const plan = await withProgress('Planning', () =>
        connect(options).createPlan(request, { dry_run: options.dryRun }),
      );
      printPlan(plan, options);
      if (plan.blockers.length > 0) process.exitCode = EXIT_GOAL_UNMET;
    });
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
