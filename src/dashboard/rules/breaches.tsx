import type { VNode } from 'preact';
import type { Breach } from '../../api/schemas.ts';
import { Table, type Column } from '../parts/table.tsx';
import { ConsumerLink, HostLink, Text } from '../parts/text.tsx';

const COLUMNS: readonly Column<Breach>[] = [
  {
    title: 'Consumer',
    kind: 'lead',
    cell: ({ consumer, consumer_name: name }) => (
      <ConsumerLink uuid={consumer} labels={name === consumer ? {} : { name }} />
    ),
  },
  { title: 'On', cell: ({ host }) => <HostLink host={host} /> },
  { title: 'How', kind: 'wide', cell: ({ detail }) => <Text>{detail}</Text> },
];

export function Breaches({ breaches }: { breaches: readonly Breach[] }): VNode {
  return <Table rows={breaches} first={5} columns={COLUMNS} />;
}
