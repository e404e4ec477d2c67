import type { Command } from 'commander';
import { printJson, printTable, say } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { withQuery } from '../query-flags.ts';
import { connect, remoteCommand } from '../remote.ts';

export function headroomCommand(): Command {
  const command = remoteCommand('headroom', 'say how many more of a request fit, and what runs out first', {
    examples: ['berth headroom --resource VCPU=4 --resource MEMORY_MB=8192'],
  });
  return withQuery(command, async (query, options) => {
    const headroom = await withProgress('Counting', () => connect(options).getHeadroom(query));
    if (options.json) {
      printJson(headroom);
      return;
    }
    say(headroom.summary);
    if (headroom.limits.length < 2) return;
    say('');
    printTable({
      columns: ['runs out first', 'on hosts'],
      rows: headroom.limits.map(({ resource_class, hosts }) => [resource_class, hosts]),
    });
  });
}
