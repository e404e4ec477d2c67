// How consumers appear in tables.
import type { Consumer } from '../../api/schemas.ts';
import { sumAmounts } from '../../frontend/consumers.ts';
import { NAME_LABEL } from '../../support/labels.ts';
import { amounts } from '../format.ts';
import type { Column } from '../parts/table.tsx';
import { ConsumerLink, HostLinks, LabelChips, ProjectLink, Time } from '../parts/text.tsx';

type ConsumerColumn = Column<Consumer>;

const consumer: ConsumerColumn = {
  title: 'Consumer',
  sort: 'uuid',
  kind: 'lead',
  cell: ({ uuid, labels, consumer_type: type }) => (
    <>
      <ConsumerLink uuid={uuid} labels={labels} /> {type === 'BERTH_HOLD' && <span class="chip">hold</span>}
    </>
  ),
};
const project: ConsumerColumn = {
  title: 'Project',
  sort: 'project_id',
  cell: ({ project_id }) => <ProjectLink id={project_id} />,
};
const host: ConsumerColumn = { title: 'Host', cell: ({ hosts }) => <HostLinks hosts={hosts} /> };
const holds: ConsumerColumn = {
  title: 'Holds',
  kind: 'wide',
  cell: ({ allocations }) => amounts(sumAmounts(Object.values(allocations).map(({ resources }) => resources))),
};
const created: ConsumerColumn = {
  title: 'Created',
  sort: 'created_at',
  cell: ({ created_at }) => <Time at={created_at} />,
};

export const HOLDER_COLUMNS = [consumer, project, { ...holds, title: 'Holds here' }];
export const FOUND_COLUMNS = [consumer, project, host];

export const CONSUMER_COLUMNS: readonly ConsumerColumn[] = [
  consumer,
  project,
  { title: 'Type', sort: 'consumer_type', cell: ({ consumer_type }) => <small>{consumer_type ?? 'unknown'}</small> },
  host,
  holds,
  {
    title: 'Labels',
    kind: 'wide',
    cell: ({ labels }) => {
      // The name heads the row already.
      const others = Object.entries(labels).filter(([key]) => key !== NAME_LABEL);
      return others.length > 0 && <LabelChips labels={Object.fromEntries(others)} section="consumers" />;
    },
  },
  created,
];
