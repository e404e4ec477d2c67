import { InvalidArgumentError, type Command } from 'commander';
import type { UsageRow } from '../../api/schemas.ts';
import { LABEL_KEY } from '../../support/labels.ts';
import { printList, type Cell, type Table } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

const GROUPINGS = "class, host, project, aggregate, or label:KEY for a host's label";

type Field = readonly [column: string, cellOf: (row: UsageRow) => Cell];

const ROOM: readonly Field[] = [
  ['available', (row) => row.available],
  ['out of service', (row) => row.out_of_service],
];

export function usageCommand(): Command {
  return remoteCommand('usage', 'show capacity and use, all at one moment', {
    isList: true,
    examples: ['berth usage', 'berth usage --by label:room', 'berth usage --by project --csv'],
  })
    .option('--by <grouping>', `what to sum by: ${GROUPINGS}`, grouping, 'class')
    .action(async (options: RemoteOptions & { by: string }) => {
      const { by } = options;
      const { usage } = await connect(options).getUsage({ group_by: by });
      const tableOf = (ofHosts: readonly Field[]): Table => {
        const fields: Field[] = [
          ['class', (row) => row.resource_class],
          ['used', (row) => row.used],
        ];
        if (by !== 'class') fields.unshift([by, (row) => row.group]);
        if (by !== 'project') fields.push(['capacity', (row) => row.capacity], ...ofHosts);
        return {
          columns: fields.map(([name]) => name),
          rows: usage.map((row) => fields.map(([, cellOf]) => cellOf(row))),
        };
      };
      printList(options, {
        json: { group_by: by, usage },
        table: tableOf([...ROOM, ['full', percentFull]]),
        csv: tableOf([['free', (row) => row.free], ...ROOM]),
        empty: 'There is nothing to sum yet.',
      });
    });
}

/** Room that is out of service does not count, so a fleet that can take nothing more is at 100%. */
function percentFull({ used, capacity, out_of_service: closed }: UsageRow): Cell {
  const usable = (capacity ?? 0) - (closed ?? 0);
  return usable > 0 ? `${Math.round((100 * used) / usable)}%` : null;
}

function grouping(value: string): string {
  const [, key] = /^label:(.*)$/s.exec(value) ?? [];
  if (key === undefined ? /^(class|host|project|aggregate)$/.test(value) : LABEL_KEY.test(key)) return value;
  throw new InvalidArgumentError(`Use ${GROUPINGS}.`);
}
