import { Option, type Command } from 'commander';
import type { Grouping, UsageRow } from '../model/capacity.ts';
import { printList, type Cell, type Table } from './output.ts';
import { connect, remoteCommand, type RemoteOptions } from './remote.ts';

export function usageCommand(): Command {
  return remoteCommand('usage', 'show capacity and use, all at one moment', {
    isList: true,
    examples: ['berth usage', 'berth usage --by project --csv'],
  })
    .addOption(
      new Option('--by <grouping>', 'what to sum by')
        .choices(['class', 'host', 'project', 'aggregate'])
        .default('class'),
    )
    .action(async (options: RemoteOptions & { by: Grouping }) => {
      const { by } = options;
      const usage = await connect(options).usage(by);
      const fields: [string, (row: UsageRow) => Cell][] = [
        ['class', (row) => row.resource_class],
        ['used', (row) => row.used],
      ];
      if (by !== 'class') fields.unshift([by, (row) => row.group]);
      if (by !== 'project') fields.push(['capacity', (row) => row.capacity], ['free', (row) => row.free]);
      const tableOf = (chosen: typeof fields): Table => ({
        columns: chosen.map(([name]) => name),
        rows: usage.map((row) => chosen.map(([, cellOf]) => cellOf(row))),
      });
      const percent = ({ used, capacity }: UsageRow): Cell =>
        capacity ? `${Math.round((100 * used) / capacity)}%` : null;
      const table = tableOf(by === 'project' ? fields : [...fields, ['full', percent]]);
      printList(options, {
        json: { group_by: by, usage },
        table,
        csv: tableOf(fields),
        empty: 'There is nothing to sum yet.',
      });
    });
}
