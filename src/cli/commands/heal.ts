import type { Command } from 'commander';
import { Failure } from '../../support/failure.ts';
import { describeAmounts } from '../../support/text.ts';
import { gatherEvidence, ownerOptions, type OwnerOptions } from '../files/gather-owners.ts';
import { BERTH, printList, say } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

export function healCommand(): Command {
  const command = remoteCommand('heal', 'create the missing allocations of running owners', {
    isList: true,
    examples: ['berth heal --nova --dry-run', 'berth heal --owners owners.csv', 'berth heal --nova --mend'],
  })
    .option('--mend', "also correct an allocation's host and amounts, for the classes that its owner lists")
    .option('--dry-run', 'only say what would change');
  for (const option of ownerOptions()) command.addOption(option);
  return command.action(heal);
}

async function heal(options: RemoteOptions & OwnerOptions & { dryRun?: boolean; mend?: boolean }): Promise<void> {
  const answer = await withProgress('Reading the owners', async (progress) => {
    const evidence = await gatherEvidence(options, progress, () => Promise.resolve([]));
    const { owners, owners_as_of, owners_sources, incomplete } = evidence;
    if (incomplete)
      throw new Failure(`The view of owners is incomplete, so nothing is healed. ${incomplete.join(' ')}`);
    if (!owners || !owners_as_of) throw new Failure('Say who exists, with --owners FILE or --nova.');
    progress('Healing');
    return connect(options).heal({ owners, owners_as_of, owners_sources, mend: options.mend, dry_run: options.dryRun });
  });
  const rows = answer.results.map(({ consumer, host, outcome, reason, allocations, detail }) => {
    const result =
      reason ??
      Object.values(allocations ?? {})
        .map(describeAmounts)
        .join(', ');
    return [
      consumer,
      host,
      outcome.replace('_', ' '),
      detail ? `${detail} ${reason ?? `Corrected to ${result}.`}` : result,
    ];
  });
  const table = { columns: ['consumer', 'host', 'outcome', 'detail'], rows };
  const empty = `Every running owner has ${options.mend ? 'the allocation that it states' : 'an allocation'}.`;
  printList(options, { json: answer, table, empty });
  if (answer.audit_id !== null && !options.json && !options.csv && answer.results.some(({ reason }) => !reason))
    say('', `To take it back: ${BERTH} audit undo ${answer.audit_id}`);
}
