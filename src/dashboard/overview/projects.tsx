import type { VNode } from 'preact';
import type { Figures, UsageRow } from '../../api/schemas.ts';
import { groupBy } from '../../support/collections.ts';
import { amounts, classTitle, inClassOrder, percent } from '../format.ts';
import { Panel } from '../parts/layout.tsx';
import { Bar } from '../parts/meter.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { ProjectLink } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';

const SHOWN = 5;

type Totals = Readonly<Record<string, Figures>>;

interface Project {
  readonly id: string;
  readonly share: number;
  readonly resources: Readonly<Record<string, number>>;
}

export function LargestProjects({ totals }: { totals: Totals }): VNode {
  const { client } = useSession();
  const usage = useLiveLoad(async () => (await client.getUsage({ group_by: 'project' })).usage, []);
  const [measure = ''] = inClassOrder(Object.entries(totals).flatMap(([name, { used }]) => (used > 0 ? name : [])));
  return (
    <Panel title="Largest projects" actions={measure && <small>Share of {classTitle(measure)} in use</small>}>
      <Loaded from={usage}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty title="Nothing is claimed yet" />
          ) : (
            <ol class="items">
              {largest(rows, measure).map(({ id, share, resources }) => (
                <li key={id}>
                  <div class="row between">
                    <ProjectLink id={id} />
                    <b>{percent(share)}</b>
                  </div>
                  <Bar share={share} />
                  <p class="muted">{amounts(resources)}</p>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Panel>
  );
}

function largest(rows: readonly UsageRow[], measure: string): Project[] {
  const whole = rows.reduce((sum, row) => sum + (row.resource_class === measure ? row.used : 0), 0);
  return [...groupBy(rows, ({ group }) => group)]
    .map(([id, own]) => {
      const resources = Object.fromEntries(own.map(({ resource_class, used }) => [resource_class, used]));
      return { id, resources, share: (resources[measure] ?? 0) / (whole || 1) };
    })
    .toSorted((a, b) => b.share - a.share)
    .slice(0, SHOWN);
}
