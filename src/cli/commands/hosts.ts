import type { Command } from 'commander';
import type { Figures, Host } from '../../api/schemas.ts';
import { describeState } from '../../frontend/hosts.ts';
import { addTo, collect } from '../../support/collections.ts';
import { describeLabels } from '../../support/labels.ts';
import { BERTH, printList, type Cell, type Table } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

/** Further classes share one column, so that a fleet with hundreds of them still fits a screen. */
const CLASS_COLUMNS = 4;
const CSV_COLUMNS = 'host,uuid,resource_class,capacity,used,free,state,labels,available,out_of_service'.split(',');

export function hostsCommand(): Command {
  return remoteCommand('hosts', 'list hosts with used/capacity, children included; ! marks over capacity', {
    isList: true,
    examples: ['berth hosts', "berth hosts --select 'room=a,@state!=active'", 'berth hosts --csv > hosts.csv'],
  })
    .option('--select <selector>', 'only the hosts that this picks')
    .action(async (options: RemoteOptions & { select?: string }) => {
      const { select } = options;
      const hosts = await withProgress('Listing hosts', () => collect(connect(options).hosts({ select })));
      printList(options, {
        json: { hosts },
        table: hostTable(hosts),
        csv: hostCsv(hosts),
        empty: select ? 'No hosts match.' : `There are no hosts yet. "${BERTH} demo" adds some to try things on.`,
      });
    });
}

function hostTable(hosts: readonly Host[]): Table {
  const common = commonestClasses(hosts);
  const rest = ({ resources }: Host): Cell =>
    Object.entries(resources)
      .filter(([name]) => !common.includes(name))
      .map(([name, figures]) => `${name} ${fraction(figures)}`)
      .join(', ') || null;
  return {
    columns: ['host', 'state', ...common, 'other', 'labels'],
    rows: hosts.map((host) => [
      host.name,
      describeState(host),
      ...common.map((name) => host.resources[name] && fraction(host.resources[name])),
      rest(host),
      describeLabels(host.labels) || null,
    ]),
  };
}

function hostCsv(hosts: readonly Host[]): Table {
  const rows = hosts.flatMap(({ name, uuid, resources, state, labels }) => {
    const row = (key?: string, { capacity, used, free, available, out_of_service }: Partial<Figures> = {}): Cell[] => [
      name,
      uuid,
      key,
      capacity,
      used,
      free,
      state,
      describeLabels(labels),
      available,
      out_of_service,
    ];
    const classes = Object.entries(resources).map(([key, figures]) => row(key, figures));
    return classes.length > 0 ? classes : [row()];
  });
  return { columns: CSV_COLUMNS, rows };
}

export function fraction({ used, capacity, free }: Figures): string {
  return `${used}/${capacity}${used + free > capacity ? '!' : ''}`;
}

function commonestClasses(hosts: readonly Host[]): string[] {
  const counts = new Map<string, number>();
  for (const { resources } of hosts) for (const name of Object.keys(resources)) addTo(counts, name, 1);
  return [...counts]
    .toSorted(([, a], [, b]) => b - a)
    .slice(0, CLASS_COLUMNS)
    .map(([name]) => name);
}
