import type { Command } from 'commander';
import type { Explanation } from '../../api/schemas.ts';
import { printJson, printTable, say } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { withQuery } from '../query-flags.ts';
import { connect, remoteCommand } from '../remote.ts';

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
  );
  return withQuery(command, async (query, options) => {
    const explanation = await withProgress('Searching', () => connect(options).explain(query));
    if (options.json) {
      printJson(explanation);
      return;
    }
    say(explanation.summary, ...explanation.notes);
    printFunnel(explanation);
  });
}

export function printFunnel({ constraints, nearest }: Explanation): void {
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
