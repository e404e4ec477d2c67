import type { Command } from 'commander';
import type { ProjectSummary } from '../../api/schemas.ts';
import { collect } from '../../support/collections.ts';
import { describeLabels } from '../../support/labels.ts';
import { type Cell, printList } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

const COLUMNS = ['project', 'consumers', 'class', 'used', 'limit', 'limit per host', 'labels'];

export function projectsCommand(): Command {
  return remoteCommand('projects', 'list projects, with their consumers, use and limits', {
    isList: true,
    examples: ['berth projects', 'berth projects --project team-a --json'],
  })
    .option('--project <id>', 'only this project')
    .action(async (options: RemoteOptions & { project?: string }) => {
      const projects = await collect(connect(options).projects({ project_id: options.project }));
      printList(options, {
        json: { projects },
        table: { columns: COLUMNS, rows: projects.flatMap(rowsOf) },
        empty: `${options.project === undefined ? 'No project has a' : `Project ${options.project} has no`} consumer, limit or label.`,
      });
    });
}

/** A row for each class, and one for a project that has only labels. */
function rowsOf({ id, consumers, used, limits, limits_per_host: perHost, labels }: ProjectSummary): Cell[][] {
  const figures: Cell[][] = Object.keys(used)
    .toSorted()
    .map((name) => [name, used[name], limits[name], perHost[name]]);
  if (figures.length === 0) figures.push([null, null, null, null]);
  return figures.map((cells) => [id, consumers, ...cells, describeLabels(labels) || null]);
}
