import { Command } from 'commander';
import type { LabelChanges, Labelling, LabelRequest } from '../../api/schemas.ts';
import { Failure } from '../../support/failure.ts';
import { describeLabels, LABEL_KEY } from '../../support/labels.ts';
import { excerpt, plural } from '../../support/text.ts';
import { printJson, printTable, say } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type WriteFlags } from '../remote.ts';

const CHANGES = 'key=value sets a label, and key- removes one';

export function labelCommand(): Command {
  const project = remoteCommand('project', "change a project's labels, or show them", {
    examples: ['berth label project web tier=gold', 'berth label project web'],
  })
    .argument('<id>', "the project's id")
    .argument('[changes...]', CHANGES)
    .option('--dry-run', 'only say what the labels would be')
    .action(labelProject);
  return new Command('label')
    .description('set or remove labels on hosts, consumers or a project')
    .addCommand(bulkCommand('hosts', "--select '@name=rack1-*' room=a retiring-"))
    .addCommand(bulkCommand('consumers', '--select @project=web berth/move=never'))
    .addCommand(project);
}

function bulkCommand(kind: LabelRequest['kind'], example: string): Command {
  return remoteCommand(kind, `label all the ${kind} that a selector picks, or none of them`, {
    examples: [`berth label ${kind} ${example} --dry-run`, `berth label ${kind} ${example}`],
  })
    .argument('<changes...>', CHANGES)
    .requiredOption('--select <selector>', `which ${kind}; '@name=*' picks all`)
    .option('--dry-run', 'only say what would change')
    .action(async (words: string[], options: WriteFlags & { select: string }) => {
      const request = { kind, select: options.select, labels: parseChanges(words), dry_run: options.dryRun };
      const result = await withProgress(`Labelling ${kind}`, () => connect(options).label(request));
      if (options.json) printJson(result);
      else printLabelling(kind === 'hosts' ? 'host' : 'consumer', result);
    });
}

function printLabelling(noun: string, { dry_run: dryRun, matched, changed }: Labelling): void {
  if (matched === 0) {
    say(`No ${noun}s match.`);
    return;
  }
  if (changed.length > 0) {
    const rows = changed.map(({ name, labels }) => [name, describeLabels(labels) || null]);
    printTable({ columns: [noun, 'labels'], rows });
    say('');
  }
  say(`${dryRun ? 'Would change' : 'Changed'} ${changed.length} of ${plural(matched, `matching ${noun}`)}.`);
}

async function labelProject(id: string, words: string[], options: WriteFlags): Promise<void> {
  if (id === '') throw new Failure("The project's id is empty.");
  const client = connect(options);
  const project = await (words.length > 0
    ? client.labelProject(id, { labels: parseChanges(words) }, { dry_run: options.dryRun })
    : client.getProject(id));
  if (options.json) printJson(project);
  else say(`Project ${id}${options.dryRun ? ' would have' : ''}: ${describeLabels(project.labels) || 'no labels'}`);
}

function parseChanges(words: readonly string[]): LabelChanges {
  const changes = new Map<string, string | null>();
  for (const word of words) {
    const [, key, value = null] = /^([^=]*)(?:=(.*)|-)$/s.exec(word) ?? [];
    if (key === undefined) throw new Failure(`'${excerpt(word)}' is not a change: ${CHANGES}.`);
    if (!LABEL_KEY.test(key)) {
      throw new Failure(
        `'${excerpt(key)}' is not a label's key. Use up to 128 letters, digits and _ . / : -, starting with a letter or a digit.`,
      );
    }
    if (changes.has(key) && changes.get(key) !== value) throw new Failure(`'${key}' is given two different changes.`);
    changes.set(key, value);
  }
  return Object.fromEntries(changes);
}
