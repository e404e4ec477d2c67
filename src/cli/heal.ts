import type { Command } from 'commander';
import { Failure } from '../model/failure.ts';
import { describeAmounts } from '../model/text.ts';
import { printList } from './output.ts';
import { gatherEvidence, ownerOptions, type OwnerOptions } from './owners/gather.ts';
import { withProgress } from './progress.ts';
import { connect, remoteCommand, type RemoteOptions } from './remote.ts';

export function healCommand(): Command {
  const command = remoteCommand('heal', 'create the missing allocations of running owners', {
    isList: true,
    examples: ['berth heal --nova --dry-run', 'berth heal --owners owners.csv'],
  }).option('--dry-run', 'only say what would be created');
  for (const option of ownerOptions()) command.addOption(option);
  return command.action(heal);
}

async function heal(options: RemoteOptions & OwnerOptions & { dryRun?: boolean }): Promise<void> {
  const results = await withProgress('Reading the owners', async (progress) => {
    const { owners, owners_as_of, incomplete } = await gatherEvidence(options, progress, () => Promise.resolve([]));
    if (incomplete)
      throw new Failure(`The view of owners is incomplete, so nothing is healed. ${incomplete.join(' ')}`);
    if (!owners || !owners_as_of) throw new Failure('Say who exists, with --owners FILE or --nova.');
    progress('Healing');
    return connect(options).heal({ owners, owners_as_of, dry_run: options.dryRun });
  });
  const rows = results.map(({ consumer, host, outcome, reason, allocations }) => [
    consumer,
    host,
    outcome.replace('_', ' '),
    reason ?? Object.values(allocations!).map(describeAmounts).join(', '),
  ]);
  const table = { columns: ['consumer', 'host', 'outcome', 'detail'], rows };
  printList(options, { json: { results }, table, empty: 'Every running owner has an allocation.' });
}
