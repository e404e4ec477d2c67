import { Command } from 'commander';
import type { Consumer, HostDetail, Provider } from '../../api/schemas.ts';
import { BerthError } from '../../client/client.ts';
import { describeState, describeStateOrigin } from '../../frontend/hosts.ts';
import { collect } from '../../support/collections.ts';
import { describeLabels } from '../../support/labels.ts';
import { plural } from '../../support/text.ts';
import { printJson, printTable, say, type Cell, shortTime } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions, type WriteFlags } from '../remote.ts';
import { consumerTable } from './consumers.ts';
import { hostStateCommands } from './host-state.ts';
import { fraction } from './hosts.ts';

export function hostCommand(): Command {
  const show = remoteCommand('show', 'show a host: its tree, its capacity and who holds it', {
    examples: ['berth host show node-01'],
  })
    .argument('<host>', 'a name or a UUID')
    .action(showHost);
  const retire = remoteCommand('retire', 'remove a host with its whole tree, or say what blocks it', {
    examples: ['berth host retire node-01 --dry-run', 'berth host retire node-01'],
  })
    .argument('<host>', 'a name or a UUID')
    .option('--dry-run', 'only say what would be removed')
    .action(retireHost);
  const host = new Command('host').description('show a host, change its state, or retire it');
  for (const command of [show, ...hostStateCommands(), retire]) host.addCommand(command);
  return host;
}

async function showHost(name: string, options: RemoteOptions): Promise<void> {
  const client = connect(options);
  const host = await client.getHost(name);
  // A monitor may see a host but not who holds it.
  const consumers = await collect(client.consumers({ provider: host.uuid })).catch((error: unknown) => {
    if (error instanceof BerthError && error.status === 403) return null;
    throw error;
  });
  if (options.json) printJson({ ...host, consumers });
  else printHost(host, consumers);
}

function printHost(host: HostDetail, consumers: readonly Consumer[] | null): void {
  const labels = describeLabels(host.labels);
  say(
    `${host.name}  ${host.uuid}  ${describeState(host)}`,
    ...describeStateOrigin(host),
    ...describeMaintenance(host),
    ...(labels ? [`Labels: ${labels}`] : []),
    '',
  );
  const depths = new Map<string | null, number>();
  const rows = host.providers.flatMap((provider) => {
    const depth = (depths.get(provider.parent_uuid) ?? -1) + 1;
    depths.set(provider.uuid, depth);
    return providerRows(provider, '  '.repeat(depth));
  });
  printTable({ columns: ['provider', 'class', 'used', 'available', 'out of service'], rows });
  for (const part of ['traits', 'aggregates'] as const) {
    const lines = host.providers
      .filter((provider) => provider[part].length > 0)
      .map((provider) => `  ${provider.name}: ${provider[part].join(', ')}`);
    if (lines.length > 0) say('', part === 'traits' ? 'Traits' : 'Aggregates', ...lines);
  }
  if (!consumers) return;
  say('', `Held by ${plural(consumers.length, 'consumer')}`);
  if (consumers.length > 0) printTable(consumerTable(consumers, new Set(depths.keys())));
}

function describeMaintenance({ last_maintenance: last }: HostDetail): string[] {
  if (!last) return [];
  const { at, by, executor, plan, outcome, note } = last;
  return [
    `Last maintenance: ${shortTime(at)}, by ${by} in plan ${plan}${executor ? ` through ${executor}` : ''}, ${outcome}.${note ? ` ${note}` : ''}`,
  ];
}

function providerRows({ name, inventories }: Provider, indent: string): Cell[][] {
  const rows = Object.entries(inventories).map(([key, figures], index) => [
    index === 0 ? indent + name : '',
    key,
    fraction(figures),
    figures.available,
    figures.out_of_service,
  ]);
  return rows.length > 0 ? rows : [[indent + name]];
}

async function retireHost(name: string, options: WriteFlags): Promise<void> {
  const result = await connect(options).retireHost(name, { dry_run: options.dryRun });
  const { dry_run: dryRun, providers } = result;
  if (options.json) printJson(result);
  else
    say(
      `${dryRun ? 'Would remove' : 'Removed'} ${plural(providers.length, 'provider')}:`,
      ...providers.map((each) => `  ${each.name}  ${each.uuid}`),
    );
}
