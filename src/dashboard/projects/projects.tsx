import type { VNode } from 'preact';
import type { ProjectSummary } from '../../api/schemas.ts';
import { unique } from '../../support/collections.ts';
import { goTo, itemHref, type Params } from '../address.ts';
import { classTitle, inClassOrder, number } from '../format.ts';
import { Field, Form, TextInput } from '../parts/form.tsx';
import { Page } from '../parts/layout.tsx';
import { Paged } from '../parts/paged.tsx';
import { Empty } from '../parts/states.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { ProjectLink } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { usePages } from '../use-pages.ts';
import { classesOf, UseCell } from './limits.tsx';

const PAGE_ROWS = 50;
const CLASS_COLUMNS = 5;

export function Projects({ params }: { params: Params }): VNode {
  const { client } = useSession();
  const pages = usePages(
    (page) => client.listProjects(page).then(({ projects: items, next }) => ({ items, next })),
    [],
    { limit: PAGE_ROWS, params },
  );
  return (
    <Page title="Projects" about="What each holds now, against its limits">
      {(pages.back || pages.forwards) && (
        <Form class="fields" onSubmit={({ id = '' }) => goTo(itemHref('projects', id))}>
          <Field label="Project">
            <TextInput name="id" placeholder="Its whole id" required />
          </Field>
          <button>Open</button>
        </Form>
      )}
      <div class="panel">
        <Paged from={pages} whenNone={<Empty title="No project has a consumer, a limit or a label" />}>
          {(projects) => <Table rows={projects} columns={columnsFor(projects)} />}
        </Paged>
      </div>
    </Page>
  );
}

function columnsFor(projects: readonly ProjectSummary[]): Column<ProjectSummary>[] {
  const classes = inClassOrder(unique(projects.flatMap(classesOf)));
  const others = classes.slice(CLASS_COLUMNS);
  const other: Column<ProjectSummary> = {
    title: 'Other',
    kind: 'wide',
    cell: (project) => (
      <small>
        {classesOf(project)
          .filter((name) => others.includes(name))
          .join(', ')}
      </small>
    ),
  };
  return [
    { title: 'Project', kind: 'lead', cell: ({ id }) => <ProjectLink id={id} /> },
    { title: 'Consumers', cell: ({ consumers }) => number(consumers) },
    ...classes.slice(0, CLASS_COLUMNS).map((name): Column<ProjectSummary> => ({
      title: classTitle(name),
      kind: 'usage',
      cell: (project) => <UseCell project={project} name={name} />,
    })),
    ...(others.length > 0 ? [other] : []),
  ];
}
