import { InvalidArgumentError, type Command } from 'commander';
import type { DomainVerdict, Resilience } from '../../api/schemas.ts';
import { blockerLines } from '../../frontend/describe-step.ts';
import { plural } from '../../support/text.ts';
import { blockerAdvice } from '../output/advice.ts';
import { printCsv, printJson, printTable, say, type Table } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';
import { assumeSameResources } from './plan.ts';

const EXIT_STRANDED = 3;

export function resilienceCommand(): Command {
  return remoteCommand('resilience', 'say whether everything could be placed again after losing a host or a domain', {
    isList: true,
    examples: ['berth resilience', 'berth resilience --by label:room'],
  })
    .option('--by <domain>', 'what is lost at once: host, or label:KEY', domainKind, 'host')
    .addOption(assumeSameResources())
    .addHelpText('after', '\nExit status: 3 if anyone would be stranded.')
    .action(async (options: RemoteOptions & { by: string; assumeSameResources?: boolean }) => {
      const resilience = await withProgress('Trying each loss', () =>
        connect(options).getResilience({ by: options.by, assume_same_resources: options.assumeSameResources }),
      );
      if (options.json) printJson(resilience);
      else if (options.csv) printCsv(tableOf(resilience.domains));
      else print(resilience);
      if (!resilience.resilient) process.exitCode = EXIT_STRANDED;
    });
}

function domainKind(value: string): string {
  if (/^(host|label:.+)$/.test(value)) return value;
  throw new InvalidArgumentError('Use host, or label:KEY, such as label:room.');
}

function nameOf({ name, label }: DomainVerdict): string {
  return label === null ? name : `${label}=${name}`;
}

function tableOf(domains: readonly DomainVerdict[]): Table {
  return {
    columns: ['losing', 'hosts', 'consumers', 'stranded'],
    rows: domains.map((domain) => [nameOf(domain), domain.hosts, domain.consumers, domain.stranded_count]),
  };
}

function print({ domains, notes }: Resilience): void {
  if (domains.length === 0) {
    say('There are no hosts to lose.');
    return;
  }
  printTable(tableOf(domains));
  const weak = domains.filter(({ stranded_count }) => stranded_count > 0);
  for (const domain of weak) {
    const more = domain.stranded_count - domain.stranded.length;
    say('', `Stranded without ${nameOf(domain)}:`, ...domain.stranded.flatMap(blockerLines));
    if (more > 0) say(`  and ${more} more`);
  }
  say(
    '',
    weak.length === 0
      ? 'Everything could be placed again after any one of these losses.'
      : `${weak.length} of ${plural(domains.length, 'loss', 'losses')} would strand a consumer.`,
    ...notes,
    ...blockerAdvice(domains.flatMap(({ stranded }) => stranded)),
  );
}
