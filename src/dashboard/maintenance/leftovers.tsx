import type { VNode } from 'preact';
import type { Leftover } from '../../api/schemas.ts';
import { Table } from '../parts/table.tsx';
import { ConsumerLink, HostLink } from '../parts/text.tsx';

export function Leftovers({ left }: { left: readonly Leftover[] }): VNode {
  return (
    <Table
      rows={left}
      first={10}
      columns={[
        {
          title: 'Consumer',
          kind: 'lead',
          cell: ({ consumer, labels }) => <ConsumerLink uuid={consumer} labels={labels} />,
        },
        { title: 'On', cell: ({ host }) => <HostLink host={host} /> },
        {
          title: 'Held by',
          kind: 'wide',
          cell: ({ through }) =>
            through ? (
              <>
                Its {through.kind} <ConsumerLink uuid={through.uuid} />
              </>
            ) : (
              'Itself'
            ),
        },
      ]}
    />
  );
}
