import { InvalidArgumentError, Option, type Command } from 'commander';
import { Failure } from '../../support/failure.ts';
import { LABEL_KEY } from '../../support/labels.ts';
import { printUsage, printUsageHistory } from '../output/usage-report.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

const GROUPINGS = "class, host, project, aggregate, label:KEY for a host's label, or consumer-label:KEY";

interface Flags extends RemoteOptions {
  readonly by: string;
  readonly from?: string;
  readonly to?: string;
  readonly month?: { readonly from: string; readonly to: string };
  readonly step?: 'hour' | 'day';
  readonly timeZone?: string;
  readonly project?: string;
  readonly class?: string;
}

export function usageCommand(): Command {
  return remoteCommand('usage', 'show capacity and use, now or over a period', {
    isList: true,
    examples: [
      'berth usage',
      'berth usage --by label:room',
      'berth usage --from 2026-11-01 --to 2026-12-01 --by project --csv',
      'berth usage --month 2026-11 --time-zone Europe/Berlin --by consumer-label:team --class PGPU',
      'berth usage --from 2026-11-01 --step day',
    ],
  })
    .option('--by <grouping>', `what to sum by: ${GROUPINGS}`, grouping, 'class')
    .option('--from <time>', 'where a period starts: a date, or a time with its offset')
    .option('--to <time>', 'where it ends, which is not part of it (default: now)')
    .addOption(
      new Option('--month <month>', 'a whole month, such as 2026-11').argParser(month).conflicts(['from', 'to']),
    )
    .addOption(new Option('--step <step>', 'a row for each hour or day of the period').choices(['hour', 'day']))
    .option('--time-zone <zone>', 'of dates, months and days (default: UTC)')
    .option('--project <id>', 'only this project')
    .option('--class <name>', 'only this resource class', (name) => name.toUpperCase())
    .action(showUsage);
}

async function showUsage(flags: Flags): Promise<void> {
  const { by, step, timeZone, project } = flags;
  const { from, to } = flags.month ?? flags;
  const subject = { group_by: by, project_id: project, resource_class: flags.class };
  if (from !== undefined)
    return printUsageHistory(flags, await connect(flags).getUsage({ ...subject, from, to, step, time_zone: timeZone }));
  if ((to ?? step ?? timeZone) !== undefined)
    throw new Failure('--to, --step and --time-zone are for a period. Give --from or --month too.');
  printUsage(flags, await connect(flags).getUsage(subject));
}

function grouping(value: string): string {
  const [, key] = /^(?:consumer-)?label:(.*)$/s.exec(value) ?? [];
  if (key === undefined ? /^(class|host|project|aggregate)$/.test(value) : LABEL_KEY.test(key)) return value;
  throw new InvalidArgumentError(`Use ${GROUPINGS}.`);
}

function month(value: string): Flags['month'] {
  if (!/^[12]\d{3}-(0[1-9]|1[0-2])$/.test(value)) throw new InvalidArgumentError('Use a month such as 2026-11.');
  const next = new Date(Date.UTC(Number(value.slice(0, 4)), Number(value.slice(5))));
  return { from: `${value}-01`, to: next.toISOString().slice(0, 10) };
}
