import { Command, InvalidArgumentError } from 'commander';
import type { Project } from '../../api/schemas.ts';
import { collect } from '../../support/collections.ts';
import { DRY_RUN_NOTE, type Table, printList, say } from '../output/print.ts';
import { type RemoteOptions, type WriteFlags, connect, remoteCommand } from '../remote.ts';

interface SetOptions extends WriteFlags {
  readonly perHost?: boolean;
}

type LimitEdit = Record<string, number | null>;

export function quotaCommand(): Command {
  const set = remoteCommand('set', "set or remove a project's limits", {
    examples: [
      'berth quota set team-a VCPU=64 PGPU=8',
      'berth quota set team-a --per-host MEMORY_MB=65536',
      'berth quota set team-a PGPU-',
    ],
  })
    .argument('<project>', "the project's id")
    .argument('<limits...>', 'CLASS=AMOUNT sets a limit, and CLASS- removes one', addLimit)
    .option('--per-host', 'on each host, not in all')
    .option('--dry-run', 'only say what it would be')
    .action(async (id: string, limits: LimitEdit, options: SetOptions) => {
      const edit = options.perHost ? { limits_per_host: limits } : { limits };
      const project = await connect(options).labelProject(id, edit, { dry_run: options.dryRun });
      printList(options, { json: project, table: tableOf([project]), empty: `Project ${id} has no limits.` });
      if (options.dryRun && !options.json) say(DRY_RUN_NOTE);
    });
  const list = remoteCommand('list', "show each project's use beside its limits", {
    isList: true,
    examples: ['berth quota list'],
  }).action(async (options: RemoteOptions) => {
    const projects = await collect(connect(options).quotas());
    printList(options, { json: { projects }, table: tableOf(projects), empty: 'No project has a limit.' });
  });
  return new Command('quota')
    .description('limit what a project may hold')
    .helpCommand(false)
    .addCommand(set)
    .addCommand(list);
}

function addLimit(text: string, earlier: LimitEdit = {}): LimitEdit {
  const [, name, amount] = /^(\w+)(?:[=:](\d{1,15})|-|=null|=none)$/i.exec(text) ?? [];
  if (name === undefined)
    throw new InvalidArgumentError('Use CLASS=AMOUNT, such as VCPU=64, or CLASS- to remove a limit.');
  return { ...earlier, [name.toUpperCase()]: amount === undefined ? null : Number(amount) };
}

function tableOf(projects: readonly Project[]): Table {
  const rows = projects.flatMap(({ id, limits = {}, limits_per_host: perHost = {}, used = {} }) =>
    Object.keys({ ...limits, ...perHost })
      .toSorted()
      .map((name) => [id, name, used[name], limits[name], perHost[name]]),
  );
  return { columns: ['project', 'class', 'used', 'limit', 'limit per host'], rows };
}
