import type { Command } from 'commander';
import type { Applied } from '../../api/schemas.ts';
import { plural } from '../../support/text.ts';
import { withDocument } from '../files/with-document.ts';
import { printJson, say } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

const OUTCOMES = ['created', 'changed', 'identical', 'removed'] as const;

interface ApplyFlags extends RemoteOptions {
  readonly dryRun?: boolean;
  readonly whyRun?: boolean;
  readonly select?: string;
  readonly prune?: boolean;
}

export function applyCommand(): Command {
  return remoteCommand('apply', 'create and change hosts to match a fleet file', {
    examples: ['berth apply fleet.yaml --dry-run', 'berth apply fleet.yaml --select room=a --prune'],
  })
    .argument('<file>', 'YAML or JSON; - for standard input')
    .option('--dry-run', 'only say what would change')
    .option('--why-run', 'the same as --dry-run')
    .option('--select <selector>', 'only the hosts that it picks, as they are or as they would be')
    .option('--prune', 'remove the hosts that the file lacks')
    .action(apply);
}

async function apply(file: string, flags: ApplyFlags): Promise<void> {
  const options = { dry_run: flags.dryRun ?? flags.whyRun, select: flags.select, prune: flags.prune };
  const applied = await withDocument(file, 'fleet', (document) =>
    withProgress('Applying', () => connect(flags).applyFleet(document, options)),
  );
  if (flags.json) printJson(applied);
  else printApplied(applied);
}

function printApplied(applied: Applied): void {
  for (const { name, outcome, changes } of applied.hosts) {
    say(`${outcome.padEnd(9)}  ${name}`);
    for (const line of changes) say(`${' '.repeat(13)}${line}`);
  }
  say(summary(applied));
}

function summary({ hosts, dry_run: dryRun }: Applied): string {
  const counts = OUTCOMES.flatMap((outcome) => {
    const count = hosts.filter((host) => host.outcome === outcome).length;
    return count > 0 ? `${count} ${outcome}` : [];
  });
  const tally =
    hosts.length > 0 ? `${plural(hosts.length, 'host')}: ${counts.join(', ')}.` : 'No host is declared or selected.';
  return dryRun ? `${tally} This was a dry run, so nothing was changed.` : tally;
}
