// Berth keeps no list of projects: any id is one, with no labels at first.
import { changeLabels, sameLabels, type LabelChanges, type Labels } from '../../../core/labels/labels.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { lockProjectLabels, readProjectLabels, saveProjectLabels } from '../../store/labels.ts';
import type { Service } from '../service.ts';

export function getProjectLabels({ database }: Service, id: string): Promise<Labels> {
  return readProjectLabels(database, id);
}

export function labelProject(
  { database }: Service,
  author: Author,
  id: string,
  changes: LabelChanges,
  dryRun: boolean,
): Promise<Labels> {
  return database.transaction(
    async (transaction) => {
      const before = await lockProjectLabels(transaction, id);
      const labels = changeLabels(before, changes, `Project ${id}`);
      saveProjectLabels(transaction, id, labels);
      if (!sameLabels(before, labels))
        record(transaction, [
          { kind: 'project.labels', author, before: { id, labels: before }, after: { id, labels } },
        ]);
      return labels;
    },
    { dryRun },
  );
}
