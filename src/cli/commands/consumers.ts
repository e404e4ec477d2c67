import type { Command } from 'commander';
import type { Consumer } from '../../api/schemas.ts';
import type { BerthClient, ListOptions } from '../../client/client.ts';
import { consumerTypeFrom, sumAmounts } from '../../frontend/consumers.ts';
import { describeLabels } from '../../support/labels.ts';
import type { Progress } from '../../support/progress.ts';
import { describeAmounts } from '../../support/text.ts';
import { printList, shortTime, type Table } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

interface Options extends RemoteOptions {
  readonly select?: string;
  readonly host?: string;
  readonly project?: string;
  readonly consumerType?: string;
}

export function consumersCommand(): Command {
  return remoteCommand('consumers', 'list consumers and what they hold', {
    isList: true,
    examples: [
      'berth consumers --host node-01',
      'berth consumers --select app=db',
      'berth consumers --project web --csv',
    ],
  })
    .option('--select <selector>', 'only the consumers that this picks')
    .option('--host <host>', 'only holders of this host, or of any provider and its descendants')
    .option('--project <id>', 'only this project')
    .option('--consumer-type <type>', 'only this type; unknown for the untyped', consumerTypeFrom)
    .action(async (options: Options) => {
      const { select, host, project } = options;
      const selection = { select, provider: host, project_id: project, consumer_type: options.consumerType };
      const consumers = await withProgress('Listing consumers', (progress) =>
        readConsumers(connect(options), selection, progress),
      );
      printList(options, { json: { consumers }, table: consumerTable(consumers), empty: 'No consumers match.' });
    });
}

export async function readConsumers(
  client: BerthClient,
  query: ListOptions<'listConsumers'>,
  progress: Progress,
): Promise<Consumer[]> {
  const consumers: Consumer[] = [];
  for await (const consumer of client.consumers(query))
    if (consumers.push(consumer) % 1000 === 0) progress(`Listing consumers: ${consumers.length}`);
  return consumers;
}

/** With `providers`, only what is held on those is summed. */
export function consumerTable(consumers: readonly Consumer[], providers?: ReadonlySet<string | null>): Table {
  const rows = consumers.map(({ uuid, consumer_type, project_id, hosts, updated_at, allocations, labels }) => {
    const shares = Object.entries(allocations).filter(([provider]) => providers?.has(provider) ?? true);
    const where = hosts.map(({ name }) => name).join(', ') || null;
    const holds = describeAmounts(sumAmounts(shares.map(([, { resources }]) => resources)));
    return [uuid, consumer_type, project_id, where, shortTime(updated_at), holds, describeLabels(labels) || null];
  });
  return { columns: ['consumer', 'type', 'project', 'host', 'changed', 'holds', 'labels'], rows };
}
