import type { Command } from 'commander';
import type { HostView } from '../client/views.ts';
import type { Figures } from '../model/capacity.ts';
import { addTo } from '../model/collections.ts';
import { BERTH, printList, type Cell } from './output.ts';
import { withProgress } from './progress.ts';
import { connect, remoteCommand, type RemoteOptions } from './remote.ts';

/** Further classes share one column, so that a fleet with hundreds of them still fits a screen. */
const CLASS_COLUMNS = 4;

export function hostsCommand(): Command {
  return remoteCommand('hosts', 'list hosts with used/capacity, children included; ! marks over capacity', {
    isList: true,
    examples: ['berth hosts', 'berth hosts --csv > hosts.csv'],
  }).action(async (options: RemoteOptions) => {
    const hosts = await withProgress('Listing hosts', () => connect(options).hosts());
    const common = commonestClasses(hosts);
    const rest = ({ resources }: HostView): Cell =>
      Object.entries(resources)
        .filter(([name]) => !common.includes(name))
        .map(([name, figures]) => `${name} ${fraction(figures)}`)
        .join(', ') || null;
    printList(options, {
      json: { hosts },
      table: {
        columns: ['host', ...common, 'other'],
        rows: hosts.map((host) => [
          host.name,
          ...common.map((name) => host.resources[name] && fraction(host.resources[name])),
          rest(host),
        ]),
      },
      csv: {
        columns: ['host', 'uuid', 'resource class', 'capacity', 'used', 'free'],
        rows: hosts.flatMap(({ name, uuid, resources }): Cell[][] => {
          const rows = Object.entries(resources).map(([key, { capacity, used, free }]) => [
            name,
            uuid,
            key,
            capacity,
            used,
            free,
          ]);
          return rows.length > 0 ? rows : [[name, uuid, null, null, null, null]];
        }),
      },
      empty: `There are no hosts yet. "${BERTH} demo" adds some to try things on.`,
    });
  });
}

export function fraction({ used, capacity, free }: Figures): string {
  return `${used}/${capacity}${used + free > capacity ? '!' : ''}`;
}

function commonestClasses(hosts: readonly HostView[]): string[] {
  const counts = new Map<string, number>();
  for (const { resources } of hosts) for (const name of Object.keys(resources)) addTo(counts, name, 1);
  return [...counts]
    .toSorted(([, a], [, b]) => b - a)
    .slice(0, CLASS_COLUMNS)
    .map(([name]) => name);
}
