import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { BerthError, type BerthClient, type SourceView, type Synced } from '../../client/client.ts';
import { isExpected } from '../../frontend/errors.ts';
import type { AnyConnector } from '../../platforms/connector.ts';
import { alignSwitches } from '../../platforms/switches.ts';
import { chunksOf, collect } from '../../support/collections.ts';
import type { Progress } from '../../support/progress.ts';
import { durationWithin, wholeNumber } from '../options.ts';
import { printJson, printJsonLine, warn } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { hasChanges, printSync, warningsOf, type SyncReport } from '../output/sync-report.ts';
import {
  connectTo,
  PLATFORMS,
  platformTimeoutOption,
  type Platform,
  type PlatformFlags,
  type PlatformName,
} from '../platforms.ts';
import { connect, remoteCommand, type WriteFlags } from '../remote.ts';

const EXIT_GUARDED = 3;
const CONSUMERS_A_PART = 10_000;

interface Options extends WriteFlags, PlatformFlags {
  readonly name: string;
  readonly watch?: boolean;
  readonly every: number;
  readonly maxDeletions?: number;
}

export function syncCommand(): Command {
  const command = new Command('sync').description('make the ledger match what a platform has');
  for (const name of Object.keys(PLATFORMS) as PlatformName[]) command.addCommand(platformCommand(name));
  return command;
}

function platformCommand(platform: PlatformName): Command {
  const { description, options, example = '' }: Platform = PLATFORMS[platform];
  const command = remoteCommand(platform, description, {
    examples: [`berth sync ${platform}${example} --dry-run`, `berth sync ${platform}${example} --watch`],
  })
    .option('--dry-run', 'only say what would change')
    .addOption(new Option('--watch', 'sync again and again, and outlast outages').conflicts(['dryRun', 'maxDeletions']))
    .addOption(
      new Option('--every <duration>', 'the pause between two syncs; it implies --watch')
        .argParser(durationWithin('1s', '1d'))
        .default(30, '30s')
        .implies({ watch: true })
        .conflicts(['dryRun', 'maxDeletions']),
    )
    .option('--name <source>', 'the name of the source; each cluster needs its own', platform)
    .option(
      '--max-deletions <count>',
      'remove up to this many, though the view looks partial',
      wholeNumber(0, 2_000_000),
    )
    .addOption(platformTimeoutOption());
  for (const option of options()) command.addOption(option);
  return command.action(async (flags: Options) =>
    (flags.watch ? watch : once)(await connectTo(platform, flags), flags),
  );
}

async function sync(
  client: BerthClient,
  connector: AnyConnector,
  options: Options,
  progress: Progress,
): Promise<SyncReport> {
  const { name, dryRun, maxDeletions } = options;
  // By the database's clock, since that is what the ledger's changes are compared with.
  const { now } = await client.listSources({ limit: 1 });
  const { view, skipped } = await connector.read({
    source: name,
    hosts: (select) => collect(client.hosts({ select })),
    consumers: (select) => collect(client.consumers({ select })),
    progress,
  });
  const switches = await connector.switches();
  progress('Syncing');
  const send = (part: Omit<SourceView, 'as_of'>): Promise<Synced> =>
    client.syncSource(name, { as_of: now, ...part }, { dry_run: dryRun, max_deletions: maxDeletions });
  const synced = await send(view).catch((error: unknown) => {
    if (!(error instanceof BerthError && error.code === 'berth.sync_too_long')) throw error;
    return sendInParts(view, send);
  });
  // The sync has been made, so it must be reported whatever happens now.
  const { lines, faults } = await alignSwitches(client, switches, { source: name, mayTurnOff: false, dryRun }).catch(
    (error: unknown) => {
      if (!isExpected(error)) throw error;
      return { lines: [], faults: [`No host was opened to the platform's scheduler. ${error.message}`] };
    },
  );
  return { ...synced, skipped: [...skipped, ...faults], platform: lines };
}

/** For a view that changes more than one transaction has time for. The whole comes last, and makes the removals. */
async function sendInParts(
  view: Omit<SourceView, 'as_of'>,
  send: (part: typeof view) => Promise<Synced>,
): Promise<Synced> {
  const parts: Synced[] = [];
  for (const consumers of chunksOf(view.consumers, CONSUMERS_A_PART))
    parts.push(await send({ ...view, consumers, incomplete: ['It is one part of the view.'] }));
  const whole = await send(view);
  const all = [...parts, whole];
  const [hosts, consumers] = [all.flatMap((each) => each.hosts), all.flatMap((each) => each.consumers)];
  return {
    ...whole,
    hosts,
    consumers,
    rules: all.flatMap(({ rules }) => rules),
    templates: all.flatMap(({ templates }) => templates),
  };
}

async function once(connector: AnyConnector, options: Options): Promise<void> {
  const report = await withProgress('Reading the platform', (progress) =>
    sync(connect(options), connector, options, progress),
  );
  if (options.json) printJson(report);
  else {
    printSync(report);
    for (const line of warningsOf(report)) warn(line);
  }
  if (report.guards.length > 0) process.exitCode = EXIT_GUARDED;
}

/** After the first, it prints only the syncs that change something, and each warning once. */
async function watch(connector: AnyConnector, options: Options): Promise<void> {
  let client = connect(options);
  let warned = new Set<string>();
  for (let isQuiet = false; ; await sleep(options.every * 1000)) {
    let warnings: string[];
    try {
      const report = await sync(client, connector, options, () => {});
      if (!isQuiet || hasChanges(report)) (options.json ? printJsonLine : printSync)(report);
      [warnings, isQuiet] = [warningsOf(report), true];
    } catch (error) {
      if (!isExpected(error)) throw error;
      // Its Keystone token may have expired.
      client = connect(options);
      [warnings, isQuiet] = [[`${error.message} Trying again every ${options.every}s.`], false];
    }
    for (const line of warnings.filter((each) => !warned.has(each))) warn(line);
    warned = new Set(warnings);
  }
}
