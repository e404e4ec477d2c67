import { Command } from 'commander';
import type { TemplateAnswer } from '../../api/schemas.ts';
import { specOf, type ProviderSpec } from '../../core/fleet/host-spec.ts';
import { capacityOf } from '../../core/ledger/inventory.ts';
import { addTo, collect } from '../../support/collections.ts';
import { describeLabels } from '../../support/labels.ts';
import { describeAmounts, plural } from '../../support/text.ts';
import { FieldFault } from '../files/field-fault.ts';
import { withDocument } from '../files/with-document.ts';
import { printDocument } from '../output/print-document.ts';
import { printJson, printList, say, shortTime, warn } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions, type WriteFlags } from '../remote.ts';

export function templateCommand(): Command {
  const set = remoteCommand('set', 'create or replace a template', { examples: ['berth template set small.yaml'] })
    .argument('<file>', 'YAML or JSON; - for standard input')
    .option('--dry-run', 'only check the file')
    .action(setTemplate);
  const list = remoteCommand('list', 'list the templates', { isList: true, examples: ['berth template list'] });
  const show = remoteCommand('show', 'print a template as a file', { examples: ['berth template show small'] })
    .argument('<name>')
    .action(showTemplate);
  const remove = remoteCommand('delete', 'delete a template; its hosts stay', {
    examples: ['berth template delete small'],
  })
    .argument('<name>')
    .option('--dry-run', 'only say what would be deleted')
    .action(deleteTemplate);
  return new Command('template')
    .description('describe hosts that could be started')
    .addCommand(set)
    .addCommand(list.action(listTemplates))
    .addCommand(show)
    .addCommand(remove);
}

async function setTemplate(file: string, options: WriteFlags): Promise<void> {
  const saved = await withDocument(file, 'template', (document) => {
    const { name } = document;
    // The name goes into a URL, where dots alone would lead elsewhere.
    if (typeof name !== 'string' || /^\.*$/.test(name)) throw new FieldFault(['name'], 'a template needs a name.');
    return connect(options).saveTemplate(name, document, { dry_run: options.dryRun });
  });
  if (options.json) printJson(saved);
  else
    say(
      `${options.dryRun ? 'Would save' : 'Saved'} template ${saved.name}: ${saved.hosts} of at most ${plural(saved.max_hosts, 'host')} started.`,
    );
}

async function listTemplates(options: RemoteOptions): Promise<void> {
  const templates = await collect(connect(options).templates());
  const table = { columns: ['name', 'hosts', 'max hosts', 'cost', 'capacity', 'labels'], rows: templates.map(rowOf) };
  printList(options, { json: { templates }, table, empty: 'There are no templates.' });
  for (const { name, passed_over: passed } of options.json ? [] : templates)
    if (passed) warn(`${name} is passed over until ${shortTime(passed.until)}. ${passed.reason}`);
}

function rowOf(template: TemplateAnswer): (string | number | null)[] {
  const { name, hosts, max_hosts, cost, labels = {} } = template;
  const capacity = new Map<string, number>();
  const count = ({ inventories = {}, children = [] }: ProviderSpec): void => {
    for (const [key, declared] of Object.entries(inventories)) addTo(capacity, key, capacityOf(specOf(declared)));
    children.forEach(count);
  };
  count(template);
  return [
    name,
    hosts,
    max_hosts,
    cost,
    describeAmounts(Object.fromEntries(capacity)) || null,
    describeLabels(labels) || null,
  ];
}

async function showTemplate(name: string, options: RemoteOptions): Promise<void> {
  const template = await connect(options).getTemplate(name);
  printDocument(options, options.json ? template : { ...template, hosts: undefined });
}

async function deleteTemplate(name: string, options: WriteFlags): Promise<void> {
  const deleted = await connect(options).deleteTemplate(name, { dry_run: options.dryRun });
  const left =
    deleted.hosts > 0 ? ` ${plural(deleted.hosts, 'host started from it stays', 'hosts started from it stay')}.` : '';
  if (options.json) printJson(deleted);
  else say(`${options.dryRun ? 'Would delete' : 'Deleted'} template ${deleted.name}.${left}`);
}
