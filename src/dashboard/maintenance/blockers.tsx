// The consumers that a plan cannot move, and those that it has left behind.
import type { VNode } from 'preact';
import type { Blocker, Leftover } from '../../api/schemas.ts';
import { Table, type Column } from '../parts/table.tsx';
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

const WHO_AND_WHERE: readonly Column<Blocker | Leftover>[] = [
  { title: 'Consumer', kind: 'lead', cell: ({ consumer, labels }) => <ConsumerLink uuid={consumer} labels={labels} /> },
  { title: 'On', cell: ({ host }) => <HostLink host={host} /> },
];

export function Blockers({ blockers }: { blockers: readonly Blocker[] }): VNode {
  const why: Column<Blocker> = { title: 'Why', kind: 'wide', cell: (blocker) => <Why {...blocker} /> };
  return <Table rows={blockers} first={10} columns={[...WHO_AND_WHERE, why]} />;
}

export function Leftovers({ left }: { left: readonly Leftover[] }): VNode {
  const heldBy: Column<Leftover> = { title: 'Held by', kind: 'wide', cell: (leftover) => <Holder {...leftover} /> };
  return <Table rows={left} first={10} columns={[...WHO_AND_WHERE, heldBy]} />;
}

function Holder({ through }: Leftover): VNode {
  if (!through) return <>Itself</>;
  return (
    <>
      Its {through.kind} <ConsumerLink uuid={through.uuid} />
    </>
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
