import type { Command } from 'commander';
import type { Explanation } from '../candidates/explain.ts';
import { Failure } from '../model/failure.ts';
import { printJson, printTable, say } from './output.ts';
import { withProgress } from './progress.ts';
import { QueryFlags } from './query-flags.ts';
import { connect, remoteCommand, type RemoteOptions } from './remote.ts';

export function explainCommand(): Command {
  const command = remoteCommand(
    'explain',
    'say which constraint removes how many hosts, and which hosts come nearest',
    {
      examples: [
        'berth explain --resource VCPU=4 --required HW_CPU_X86_AVX2',
        "berth explain 'resources=VCPU:4&resources_GPU=PGPU:1&root_required=!CUSTOM_RETIRING'",
        'berth explain --group 1 --resource PGPU=1 --group 2 --resource PGPU=1 --group-policy isolate',
      ],
    },
  ).argument('[query]', 'an /allocation_candidates query, or its whole URL');
  const flags = new QueryFlags(command);
  return command.action(async (given: string | undefined, options: RemoteOptions) => {
    const query = flags.queryWith(given);
    if (query === '') throw new Failure('Give a query, or at least one --resource, such as --resource VCPU=4.');
    const explanation = await withProgress('Searching', () => connect(options).explain(query));
    if (options.json) printJson(explanation);
    else print(explanation);
  });
}

function print({ summary, constraints, nearest, notes }: Explanation): void {
  say(summary, ...notes);
  const cuts = constraints.filter(({ removed }) => removed > 0);
  if (cuts.length === 0) return;
  say('');
  printTable({
    columns: ['constraint', 'removed', 'left', 'why'],
    rows: cuts.map(({ constraint, removed, remaining, reason }) => [constraint, removed, remaining, reason]),
  });
  say('');
  printTable({ columns: ['nearest misses', 'why'], rows: nearest.map(({ host, reason }) => [host.name, reason]) });
}
