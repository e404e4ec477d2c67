// The gauges of projects. Any caller who may claim can make up a project, so only so many get series.
import type { ProjectSummary } from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { sumOf, visiting } from '../../../support/collections.ts';
import { compareText } from '../../../support/text.ts';
import { gauge, type Gauge, type Series } from './gauges.ts';

const MAX_PROJECTS = 2000;

/** Those with a limit, then those with the most consumers, so all replicas agree. One more tells that there are more. */
export function* projectsToReport({ usage, limited }: Fleet): Generator<void, string[]> {
  let kept: { id: string; rank: number }[] = [];
  const best = (): typeof kept =>
    kept.toSorted((a, b) => b.rank - a.rank || compareText(a.id, b.id)).slice(0, MAX_PROJECTS + 1);
  const offer = (id: string, rank: number): void => {
    if (kept.push({ id, rank }) > 2 * MAX_PROJECTS) kept = best();
  };
  yield* visiting(limited, (id) => offer(id, Number.MAX_SAFE_INTEGER));
  yield* visiting(usage.projectIds(), (id) => {
    if (!limited.has(id)) offer(id, sumOf(usage.of(id).map(({ consumers }) => consumers)));
  });
  return best().map(({ id }) => id);
}

export function projectGauges(found: readonly ProjectSummary[]): Gauge[] {
  const projects = found.slice(0, MAX_PROJECTS);
  function* byClass(field: 'used' | 'limits'): Generator<Series> {
    for (const { id, [field]: amounts } of projects)
      for (const [name, amount] of Object.entries(amounts)) yield [{ project: id, resource_class: name }, amount];
  }
  const isCutAmongLimited = Object.keys(found[MAX_PROJECTS]?.limits ?? {}).length > 0;
  const ofAll = [
    gauge(
      'berth_project_consumers',
      "The project's consumers.",
      projects.map(({ id, consumers }) => [{ project: id }, consumers]),
    ),
    gauge('berth_project_resource_used', 'What the project holds. Under a limit, a move counts once.', byClass('used')),
  ];
  return [
    ...ofAll.map((each) => ({ ...each, isCut: found.length > MAX_PROJECTS })),
    {
      ...gauge('berth_project_resource_limit', 'The most that the project may hold.', byClass('limits')),
      isCut: isCutAmongLimited,
    },
  ];
}
