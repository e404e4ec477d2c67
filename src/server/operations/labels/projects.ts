// Berth keeps no list of projects: any id is one, with no labels and no limits at first.
import { isDeepStrictEqual } from 'node:util';
import type { Project, ProjectEdit } from '../../../api/schemas.ts';
import { Fleet } from '../../../core/fleet/fleet.ts';
import { hostsIn } from '../../../core/fleet/hosts.ts';
import { type LabelChanges, type Labels, NO_LABELS, changeLabels, sameLabels } from '../../../core/labels/labels.ts';
import type { Amounts } from '../../../core/ledger/consumer.ts';
import { looksEvacuated } from '../../../core/ledger/evacuation.ts';
import { type Limits, Quota } from '../../../core/ledger/quota.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import {
  deleteQuota,
  readDoubled,
  readQuotaRows,
  readQuotas,
  recountQuotas,
  saveQuotas,
} from '../../store/claims/quotas.ts';
import type { Queryable, Transaction } from '../../store/connection/session.ts';
import { type Author, record } from '../../store/journal/journal.ts';
import { lockProjectLabels, readLabelsOfProjects, readProjectLabels, saveProjectLabels } from '../../store/labels.ts';
import { lockAllProviders } from '../../store/locks.ts';
import type { Service } from '../service.ts';

export async function getProject({ database, mirror }: Service, id: string): Promise<Project> {
  return projectIn(database, await mirror.current(), id);
}

export async function listQuotas(
  { database, mirror }: Service,
  after: string | undefined,
  limit: number,
): Promise<Project[]> {
  const fleet = await mirror.current();
  const ids = [...fleet.limited]
    .toSorted()
    .filter((id) => after === undefined || id > after)
    .slice(0, limit);
  const [quotas, labels] = await Promise.all([readQuotas(database, fleet, ids), readLabelsOfProjects(database, ids)]);
  const projects = quotas.map((quota) =>
    viewOf(quota.row.project_id, labels.get(quota.row.project_id) ?? NO_LABELS, quota),
  );
  return projects.toSorted((a, b) => (a.id < b.id ? -1 : 1));
}

export async function changeProject(
  { database, mirror }: Service,
  author: Author,
  id: string,
  edit: ProjectEdit,
  dryRun: boolean,
): Promise<Project> {
  const fleet = await mirror.current();
  return database.transaction(
    async (transaction) => {
      if (edit.labels) await relabel(transaction, author, id, edit.labels);
      if (edit.limits !== undefined || edit.limits_per_host !== undefined)
        await setLimits(transaction, author, fleet, id, edit);
      return projectIn(transaction, fleet, id);
    },
    { dryRun },
  );
}

async function projectIn(source: Queryable, fleet: Fleet, id: string): Promise<Project> {
  const [labels, [quota]] = await Promise.all([readProjectLabels(source, id), readQuotas(source, fleet, [id])]);
  return viewOf(id, labels, quota);
}

function viewOf(id: string, labels: Labels, quota: Quota | undefined): Project {
  if (!quota) return { id, labels };
  const { limits, limits_per_host } = quota.row;
  const none = Object.keys({ ...limits, ...limits_per_host }).map((name) => [name, 0] as const);
  return { id, labels, limits, limits_per_host, used: { ...Object.fromEntries(none), ...quota.used } };
}

async function relabel(transaction: Transaction, author: Author, id: string, changes: LabelChanges): Promise<void> {
  const before = await lockProjectLabels(transaction, id);
  const labels = changeLabels(before, changes, `Project ${id}`);
  saveProjectLabels(transaction, id, labels);
  if (!sameLabels(before, labels))
    record(transaction, [{ kind: 'project.labels', author, before: { id, labels: before }, after: { id, labels } }]);
}

/** A write that is under way may have found no limit, so all of them end before the project is counted. */
async function setLimits(
  transaction: Transaction,
  author: Author,
  fleet: Fleet,
  id: string,
  edit: ProjectEdit,
): Promise<void> {
  lockAllProviders(transaction);
  const [row] = await readQuotaRows(transaction, [id]);
  const before = { limits: row?.limits ?? {}, limits_per_host: row?.limits_per_host ?? {} };
  const changed = (field: keyof Limits): Amounts => {
    const unknown = Object.entries(edit[field] ?? {}).find(
      ([name, limit]) => limit !== null && !fleet.vocabulary.resource_class.has(name),
    );
    if (unknown)
      throw new Refusal(400, `There is no resource class ${unknown[0]}.`, 'berth.bad_request', {
        field: [field, unknown[0]],
      });
    const entries = edit[field] === null ? [] : Object.entries({ ...before[field], ...edit[field] });
    return Object.fromEntries(entries.filter((entry): entry is [string, number] => entry[1] !== null));
  };
  const after = { limits: changed('limits'), limits_per_host: changed('limits_per_host') };
  if (Object.keys({ ...after.limits, ...after.limits_per_host }).length === 0) deleteQuota(transaction, id);
  else {
    const doubled = row
      ? []
      : (await readDoubled(transaction, id)).filter((each) => looksEvacuated(each, hostsIn(fleet)));
    saveQuotas(transaction, [
      { project_id: id, ...after, held: {}, evacuated: row?.evacuated ?? doubled.map(({ uuid }) => uuid) },
    ]);
    recountQuotas(transaction, id);
  }
  if (!isDeepStrictEqual(before, after))
    record(transaction, [{ kind: 'project.limits', author, before: { id, ...before }, after: { id, ...after } }]);
}
