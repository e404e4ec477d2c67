import { Argument, Option, type Command } from 'commander';
import type { Audit } from '../../api/schemas.ts';
import { type BerthClient, BerthError } from '../../client/client.ts';
import { consumerTypeFrom } from '../../frontend/consumers.ts';
import { collect } from '../../support/collections.ts';
import { Failure } from '../../support/failure.ts';
import { auditRequestFrom } from '../audit-request.ts';
import { watchAudit, type WatchFlags } from '../audit-watch.ts';
import { ownerOptions } from '../files/gather-owners.ts';
import { duration, durationWithin, wholeNumber } from '../options.ts';
import { guardAdvice, printAudit, printAuditList, printUndo } from '../output/audit-report.ts';
import { warn } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

/** Those of `nova-manage placement audit`. */
const EXIT = { clean: 0, stopped: 1, found: 3, repaired: 4, unknownProvider: 127 };

interface RepairOptions extends RemoteOptions {
  readonly verbose?: boolean;
  readonly maxDeletions?: number;
  readonly dryRun?: boolean;
  readonly force?: boolean;
}

interface AuditOptions extends RepairOptions, WatchFlags {
  readonly delete?: boolean;
  readonly watch?: boolean;
}

/** A watch repairs nothing, dates its owners anew each time, and has no end at which to close a table. */
const NOT_WITH_WATCH = ['delete', 'dryRun', 'maxDeletions', 'ownersAsOf', 'csv'];

const verbose = (): Option => new Option('--verbose', 'list every finding, not just the first few of each kind');
const maxDeletions = (): Option =>
  new Option(
    '--max-deletions <count>',
    'stop rather than delete more; replaces the guards against a partial or wrong list of owners',
  ).argParser(wholeNumber(0, 2 ** 31));
const dryRun = (): Option => new Option('--dry-run', 'only say what would change, and what would stop it');
const auditId = (): Argument => new Argument('<id>', 'from "berth audit list"').argParser(wholeNumber(1, 10 ** 14));

export function auditCommand(): Command {
  const audit = remoteCommand('audit', 'find orphans and other faults; changes nothing without --delete', {
    isList: true,
    examples: [
      'berth audit --nova',
      'berth audit --owners servers.csv --delete',
      'berth audit --nova --watch',
      'berth audit undo 12',
    ],
  });
  for (const option of [...ownerOptions(), verbose(), maxDeletions(), dryRun()]) audit.addOption(option);
  audit
    .option('--owners-complete', 'trust an export of servers to name every owner')
    .option(
      '--min-age <duration>',
      'judge only consumers unchanged this long before the owners were listed (default: 1h)',
      duration,
    )
    .option('--delete', 'repair what can be repaired safely')
    .option('--resource-provider <provider>', 'only this provider and its descendants, by name or UUID')
    .addOption(
      new Option('--resource_provider <provider>', "the same, in Nova's spelling").conflicts('resourceProvider'),
    )
    .option('--project <id>', 'only consumers of this project')
    .option('--consumer-type <type>', 'only this type; unknown for the untyped', consumerTypeFrom)
    .addOption(
      new Option('--watch', 'audit again and again, print only what is new, and outlast outages').conflicts(
        NOT_WITH_WATCH,
      ),
    )
    .addOption(
      new Option('--every <duration>', 'the pause between two audits; it implies --watch')
        .argParser(durationWithin('1s', '1d'))
        .default(900, '15m')
        .implies({ watch: true })
        .conflicts(NOT_WITH_WATCH),
    )
    .addHelpText(
      'after',
      '\nExit status: 0 clean, 1 incomplete view or stopped repair, 3 found, 4 repaired, 127 unknown provider.',
    )
    .action(runAudit);
  for (const command of keptAuditCommands()) audit.addCommand(command);
  return audit;
}

/** The parent takes flags wherever they stand. One that only it has must not look as if it narrowed a repair. */
function optionsOf(command: Command): RepairOptions {
  const { parent } = command;
  const stray = parent?.options.find(
    (option) =>
      parent.getOptionValueSource(option.attributeName()) === 'cli' &&
      !command.options.some(({ long }) => long === option.long),
  );
  if (stray) throw new Failure(`${stray.long} does not apply to "audit ${command.name()}". Run a new audit with it.`);
  return command.optsWithGlobals<RepairOptions>();
}

function keptAuditCommands(): Command[] {
  const onAudit = (
    name: string,
    description: string,
    run: (client: BerthClient, id: number, options: RepairOptions) => Promise<void>,
  ): Command =>
    remoteCommand(name, description, { examples: [`berth audit ${name} 12`] })
      .addArgument(auditId())
      .addOption(verbose())
      .action((id: number, _: unknown, command: Command) => run(connect(optionsOf(command)), id, optionsOf(command)));
  return [
    remoteCommand('list', 'list the audits that have been run', {
      isList: true,
      examples: ['berth audit list'],
    }).action(async (_: unknown, command: Command) =>
      printAuditList(await collect(connect(optionsOf(command)).audits()), optionsOf(command)),
    ),
    onAudit('show', 'show an audit again', async (client, id, options) =>
      printAudit(await client.getAudit(id), options),
    ),
    onAudit('repair', 'carry out what an audit proposed', async (client, id, options) =>
      repair(client, await client.getAudit(id), options),
    )
      .addOption(maxDeletions())
      .addOption(dryRun()),
    onAudit('undo', 'put back what a repair or a mend changed, or say what no longer fits', undo)
      .option('--force', 'also restore what leaves a host over capacity, and fuller than before the repair')
      .addOption(dryRun()),
  ];
}

async function runAudit(options: AuditOptions): Promise<void> {
  try {
    await (options.watch ? watchAudit(options) : auditOnce(options));
  } catch (error) {
    throw error instanceof BerthError && error.code === 'berth.provider_not_found'
      ? new Failure(error.message, EXIT.unknownProvider, error)
      : error;
  }
}

async function auditOnce(options: AuditOptions): Promise<void> {
  const client = connect(options);
  const audit = await withProgress('Reading the owners', async (progress) => {
    const request = await auditRequestFrom(client, options, progress);
    progress('Auditing');
    return client.createAudit(request);
  });
  if (options.delete && audit.findings.some(({ action }) => action !== 'none')) await repair(client, audit, options);
  else conclude(audit, options);
}

async function repair(client: BerthClient, audit: Audit, options: RepairOptions): Promise<void> {
  const send = (): Promise<Audit> =>
    client.repairAudit(audit.id, { max_deletions: options.maxDeletions }, { dry_run: options.dryRun });
  try {
    conclude(await withProgress(options.dryRun ? 'Previewing' : 'Repairing', send), options);
  } catch (error) {
    if (error instanceof BerthError && error.code === 'berth.repair_stopped') {
      printAudit(audit, { ...options, isStopped: true });
      throw new Failure(`${error.message} ${guardAdvice(audit)}`.trim(), EXIT.stopped);
    }
    if (!options.dryRun && (!(error instanceof BerthError) || error.status >= 500))
      warn(`The repair may be partly done. "berth audit repair ${audit.id}" finishes it.`);
    throw error;
  }
}

function conclude(audit: Audit, options: RepairOptions): void {
  printAudit(audit, options);
  if (audit.incomplete.length > 0)
    throw new Failure(
      `The view of owners is incomplete, so nothing is repaired. ${audit.incomplete.join(' ')}`,
      EXIT.stopped,
    );
  if (audit.findings.some(({ outcome }) => outcome === 'repaired')) process.exitCode = EXIT.repaired;
  else process.exitCode = audit.findings.length > 0 ? EXIT.found : EXIT.clean;
}

async function undo(client: BerthClient, id: number, options: RepairOptions): Promise<void> {
  const audit = await withProgress(options.dryRun ? 'Previewing' : 'Putting back', () =>
    client.undoRepair(id, { force: options.force }, { dry_run: options.dryRun }),
  );
  printUndo(audit, options);
  if (audit.findings.some(({ outcome }) => outcome === 'not_restored')) process.exitCode = EXIT.stopped;
}
