import { Command } from 'commander';
import { stringify } from 'yaml';
import type { Source } from '../../api/schemas.ts';
import { collect } from '../../support/collections.ts';
import { plural } from '../../support/text.ts';
import { BERTH, printJson, printList, printTable, say, shortTime, type Table } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions, type WriteFlags } from '../remote.ts';

export function sourceCommand(): Command {
  const list = remoteCommand('list', 'list sources, and when each was last synced', {
    isList: true,
    examples: ['berth source list'],
  }).action(listSources);
  const show = remoteCommand('show', 'show a source and the rules that it brought', {
    examples: ['berth source show nova'],
  })
    .argument('<name>')
    .action(showSource);
  const remove = remoteCommand('delete', 'delete a source and its rules; its hosts and consumers stay', {
    examples: ['berth source delete incus --dry-run'],
  })
    .argument('<name>')
    .option('--dry-run', 'only say what would be deleted')
    .action(deleteSource);
  return new Command('source')
    .description('list, show and delete the sources that syncs have made')
    .addCommand(list)
    .addCommand(show)
    .addCommand(remove);
}

async function listSources(options: RemoteOptions): Promise<void> {
  const sources = await collect(connect(options).sources());
  printList(options, {
    json: { sources },
    table: tableOf(sources),
    empty: `There are no sources yet. "${BERTH} sync" makes one.`,
  });
}

async function showSource(name: string, options: RemoteOptions): Promise<void> {
  const source = await connect(options).getSource(name);
  if (options.json) return printJson(source);
  printTable(tableOf([source]));
  if (source.rules.length > 0) say('', ...stringify({ rules: source.rules }).trimEnd().split('\n'));
}

async function deleteSource(name: string, options: WriteFlags): Promise<void> {
  const source = await connect(options).deleteSource(name, { dry_run: options.dryRun });
  if (options.json) printJson(source);
  else
    say(
      `${options.dryRun ? 'Would delete' : 'Deleted'} the source ${name} and its ${plural(source.rules.length, 'rule')}. Its hosts and consumers stay.`,
    );
}

function tableOf(sources: readonly Source[]): Table {
  const rows = sources.map(({ name, synced_at, synced_by, hosts, consumers, rules }) => [
    name,
    shortTime(synced_at),
    synced_by,
    hosts,
    consumers,
    rules.length,
  ]);
  return { columns: ['source', 'synced', 'by', 'hosts', 'consumers', 'rules'], rows };
}
