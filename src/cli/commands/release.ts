import type { Command } from 'commander';
import type { Consumer } from '../../api/schemas.ts';
import { plural } from '../../support/text.ts';
import { printJson, printTable, say } from '../output/print.ts';
import { connect, remoteCommand, type WriteFlags } from '../remote.ts';
import { consumerTable } from './consumers.ts';

export function releaseCommand(): Command {
  return remoteCommand('release', 'end consumers and free what they hold, for all or none', {
    examples: ['berth release 22222222-2222-4222-8222-222222222222 --dry-run'],
  })
    .argument('<consumers...>', 'names or UUIDs')
    .option('--dry-run', 'only say what would be freed')
    .action(release);
}

async function release(names: string[], options: WriteFlags): Promise<void> {
  const { dryRun = false } = options;
  const client = connect(options);
  const found = new Map<string, Consumer>();
  for (const name of names) {
    const consumer = await client.getConsumer(name);
    found.set(consumer.uuid, consumer);
  }
  const consumers = [...found.values()];
  // With their generations, so that what is freed is what is shown.
  const claims = consumers.map(
    ({ uuid, project_id, user_id, generation, consumer_type }) =>
      [
        uuid,
        {
          allocations: {},
          project_id,
          user_id,
          consumer_generation: generation,
          consumer_type: consumer_type ?? 'UNKNOWN',
        },
      ] as const,
  );
  if (!dryRun) await client.claimMany(Object.fromEntries(claims));
  if (options.json) printJson({ dry_run: dryRun, consumers });
  else {
    say(`${dryRun ? 'Would release' : 'Released'} ${plural(consumers.length, 'consumer')}:`);
    printTable(consumerTable(consumers));
  }
}
