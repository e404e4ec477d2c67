// Each project's use beside its limits.
import type { ProjectSummary } from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { NO_LABELS } from '../../../core/labels/labels.ts';
import { sumUsage } from '../../../core/ledger/project-usage.ts';
import type { Quota } from '../../../core/ledger/quota.ts';
import { addTo, chunksOf } from '../../../support/collections.ts';
import { type ProjectFilter, readProjectIds } from '../../store/claims/project-ids.ts';
import { readQuotas } from '../../store/claims/quotas.ts';
import type { Queryable } from '../../store/connection/session.ts';
import { readLabelsOfProjects } from '../../store/labels.ts';
import type { Service } from '../service.ts';

/** Other requests get their turn while each chunk is read. */
const PROJECTS_PER_CHUNK = 500;

export async function listProjects(
  { database, mirror }: Service,
  filter: ProjectFilter,
  limit: number,
): Promise<ProjectSummary[]> {
  const ids = await readProjectIds(database, filter, limit);
  return summariseProjects(database, await mirror.current(), ids);
}

export async function summariseProjects(
  source: Queryable,
  fleet: Fleet,
  ids: readonly string[],
): Promise<ProjectSummary[]> {
  const summaries: ProjectSummary[] = [];
  for (const some of chunksOf(ids, PROJECTS_PER_CHUNK)) {
    const limited = some.filter((id) => fleet.limited.has(id));
    const [quotas, labels] = await Promise.all([
      readQuotas(source, fleet, limited),
      readLabelsOfProjects(source, some),
    ]);
    const quotaOf = new Map(quotas.map((quota) => [quota.row.project_id, quota]));
    for (const id of some)
      summaries.push({ id, labels: labels.get(id) ?? NO_LABELS, ...figuresOf(fleet, id, quotaOf.get(id)) });
  }
  return summaries;
}

function figuresOf({ usage }: Fleet, id: string, quota: Quota | undefined): Omit<ProjectSummary, 'id' | 'labels'> {
  const totals = usage.of(id);
  const { consumers, resources } = sumUsage(totals);
  const byType = new Map<string, number>();
  for (const total of totals) addTo(byType, total.type ?? 'unknown', total.consumers);
  const { limits = {}, limits_per_host = {} } = quota?.row ?? {};
  const none = Object.keys({ ...limits, ...limits_per_host }).map((name) => [name, 0] as const);
  return {
    consumers,
    consumers_by_type: Object.fromEntries(byType),
    used: { ...Object.fromEntries(none), ...(quota?.used ?? Object.fromEntries(resources)) },
    limits,
    limits_per_host,
  };
}
