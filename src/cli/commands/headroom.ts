import type { Command } from 'commander';
import type { Labels } from '../../api/schemas.ts';
import { printJson, printTable, say } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { withQuery, labelOption } from '../query-flags.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

interface HeadroomOptions extends RemoteOptions {
  readonly label?: Labels;
  readonly project?: string;
  readonly survive?: string;
}

export function headroomCommand(): Command {
  const command = remoteCommand('headroom', 'say how many more of a request fit, and what runs out first', {
    examples: [
      'berth headroom --resource VCPU=4 --resource MEMORY_MB=8192',
      'berth headroom --resource VCPU=4 --label app=db --survive label:room',
    ],
  })
    .addOption(labelOption())
    .option('--project <id>', 'their project, for the rules')
    .option('--survive <domain>', 'count only what is placed again after the loss of any one: host, or label:KEY');
  return withQuery(command, async (query, options: HeadroomOptions) => {
    const label = Object.entries(options.label ?? {}).map((pair) => pair.join('='));
    const terms = { label, project_id: options.project, survive: options.survive };
    const headroom = await withProgress('Counting', () => connect(options).getHeadroom(query, terms));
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
