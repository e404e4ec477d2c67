// A project's use of a class, against its limit if it has one.
import type { VNode } from 'preact';
import type { Figures, ProjectSummary } from '../../api/schemas.ts';
import { amount, classTitle, inClassOrder, percent } from '../format.ts';
import { levelOf, shareOf } from '../fullness.ts';
import { Figure } from '../parts/layout.tsx';
import { Bar, Meter } from '../parts/meter.tsx';

interface Props {
  readonly project: ProjectSummary;
  readonly name: string;
}

export function classesOf({ used, limits, limits_per_host }: ProjectSummary): string[] {
  return inClassOrder(Object.keys({ ...used, ...limits, ...limits_per_host }));
}

/** A limit is to a project what capacity is to a host. */
function againstLimit({ project, name }: Props): Figures | undefined {
  const [used, capacity] = [project.used[name] ?? 0, project.limits[name]];
  if (capacity === undefined) return undefined;
  const free = Math.max(0, capacity - used);
  return { used, capacity, free, available: free, out_of_service: 0 };
}

export function UseCell(props: Props): VNode {
  const { project, name } = props;
  const [figures, used] = [againstLimit(props), project.used[name]];
  if (figures) return <Meter resourceClass={name} figures={figures} />;
  return <>{used !== undefined && amount(name, used)}</>;
}

export function UseFigure(props: Props): VNode {
  const { project, name } = props;
  const [figures, perHost] = [againstLimit(props), project.limits_per_host[name]];
  return (
    <Figure title={classTitle(name)} value={amount(name, project.used[name] ?? 0)}>
      {figures && <Bar share={shareOf(figures)} level={levelOf(figures)} />}
      <p class="muted">
        {figures ? `${percent(shareOf(figures))} of its limit of ${amount(name, figures.capacity)}` : 'No total limit'}
      </p>
      {perHost !== undefined && <p class="muted">At most {amount(name, perHost)} on one host</p>}
    </Figure>
  );
}
