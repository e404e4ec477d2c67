import type { VNode } from 'preact';
import type { Blocker } from '../../api/schemas.ts';
import { Table } from '../parts/table.tsx';
import { ConsumerLink, HostLink, Text } from '../parts/text.tsx';

const CAUSES: Readonly<Record<Blocker['cause'], string>> = {
  no_fit: 'Fits nowhere else',
  gave_up: 'The search gave up',
  script: 'The script refuses',
  no_request: 'No stored request',
  never_move: 'Never to be moved',
  in_motion: 'Already moving',
  two_hosts: 'On two hosts',
  arrived: 'Arrived since the preview',
  host_down: 'Its host is down',
};

export function Blockers({ blockers }: { blockers: readonly Blocker[] }): VNode {
  return (
    <Table
      rows={blockers}
      first={10}
      columns={[
        {
          title: 'Consumer',
          kind: 'lead',
          cell: ({ consumer, labels }) => <ConsumerLink uuid={consumer} labels={labels} />,
        },
        { title: 'On', cell: ({ host }) => <HostLink host={host} /> },
        { title: 'Why', kind: 'wide', cell: (blocker) => <Why {...blocker} /> },
      ]}
    />
  );
}

function Why({ cause, rules, detail }: Blocker): VNode {
  return (
    <>
      <span class="chips">
        <b>{CAUSES[cause]}</b>
        {rules.map((rule) => (
          <span key={rule} class="chip">
            <Text>{`rule ${rule}`}</Text>
          </span>
        ))}
      </span>
      <p class="muted">
        <Text>{detail}</Text>
      </p>
    </>
  );
}
