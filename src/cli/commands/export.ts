import type { Command } from 'commander';
import { printDocument } from '../output/print-document.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

export function exportCommand(): Command {
  return remoteCommand('export', 'print the fleet as a file for "berth apply"', {
    examples: ['berth export > fleet.yaml', 'berth export --select room=a --json'],
  })
    .option('--select <selector>', 'only the hosts that it picks')
    .action(async (options: RemoteOptions & { select?: string }) =>
      printDocument(options, await connect(options).exportFleet({ select: options.select })),
    );
}
