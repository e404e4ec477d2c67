import type { VNode } from 'preact';
import type { ProjectSummary } from '../../api/schemas.ts';
import { describeLabels, termFor } from '../../support/labels.ts';
import { hrefOf } from '../address.ts';
import { CONSUMER_COLUMNS } from '../consumers/columns.tsx';
import { number } from '../format.ts';
import { Figure, Page, Panel } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { UseOverTime } from '../usage/use-over-time.tsx';
import { useLiveLoad } from '../use-load.ts';
import { classesOf, UseFigure } from './limits.tsx';

const NEWEST = 10;

export function ProjectPage({ id }: { id: string }): VNode {
  const { client, may } = useSession();
  // The list, unlike the project's own route, is open to the project's reader.
  const load = useLiveLoad(async () => (await client.listProjects({ project_id: id })).projects, [id]);
  const labels = describeLabels(load.data?.[0]?.labels ?? {});
  return (
    <Page title={id} parent={{ title: 'Projects', href: hrefOf('projects') }} about={labels && <Text>{labels}</Text>}>
      <Loaded from={load}>
        {([project]) => (
          <>
            {project ? (
              <Totals project={project} />
            ) : (
              <div class="panel">
                <Empty title="This project has no consumer, limit or label now" />
              </div>
            )}
            {may('berth:usage') && <UseOverTime project={id} />}
            {project && project.consumers > 0 && may('berth:consumers:list') && <Consumers id={id} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Totals({ project }: { project: ProjectSummary }): VNode {
  const types = Object.entries(project.consumers_by_type).map(([type, many]) => `${number(many)} ${type}`);
  return (
    <div class="figures">
      <Figure title="Consumers" value={number(project.consumers)}>
        <p class="muted">{types.join(' · ')}</p>
      </Figure>
      {classesOf(project).map((name) => (
        <UseFigure key={name} project={project} name={name} />
      ))}
    </div>
  );
}

function Consumers({ id }: { id: string }): VNode {
  const { client } = useSession();
  const select = `${termFor('@project', id)},@type!=BERTH_HOLD`;
  const page = useLiveLoad(
    () => client.listConsumers({ select, sort: 'created_at', order: 'desc', limit: NEWEST, count: true }),
    [select],
  );
  const all = page.data && <a href={hrefOf('consumers', { select })}>See all {number(page.data.total ?? 0)}</a>;
  return (
    <Panel title="Newest consumers" actions={all}>
      <Loaded from={page}>
        {({ consumers }) => (
          <Table rows={consumers} columns={CONSUMER_COLUMNS.filter(({ title }) => title !== 'Project')} />
        )}
      </Loaded>
    </Panel>
  );
}
