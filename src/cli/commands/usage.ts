import { InvalidArgumentError, type Command } from 'commander';
import type { UsageRow } from '../../api/schemas.ts';
import { LABEL_KEY } from '../../support/labels.ts';
import { printList, type Cell, type Table } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

const GROUPINGS = "class, host, project, aggregate, or label:KEY for a host's label";

export function usageCommand(): Command {
  return remoteCommand('usage', 'show capacity and use, all at one moment', {
    isList: true,
    examples: ['berth usage', 'berth usage --by label:room', 'berth usage --by project --csv'],
  })
    .option('--by <grouping>', `what to sum by: ${GROUPINGS}`, grouping, 'class')
    .action(async (options: RemoteOptions & { by: string }) => {
      const { by } = options;
      const { usage } = await connect(options).getUsage({ group_by: by });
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

function grouping(value: string): string {
  const [, key] = /^label:(.*)$/s.exec(value) ?? [];
  if (key === undefined ? /^(class|host|project|aggregate)$/.test(value) : LABEL_KEY.test(key)) return value;
  throw new InvalidArgumentError(`Use ${GROUPINGS}.`);
}
