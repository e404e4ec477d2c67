// A roll's progress, by rack or whatever it goes by.
import type { VNode } from 'preact';
import type { RollDomain } from '../../api/schemas.ts';
import { count, number, words } from '../format.ts';
import { Panel } from '../parts/layout.tsx';
import { Bar } from '../parts/meter.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { HostLinks, Text } from '../parts/text.tsx';

const NOTABLE_STAGES = ['failed', 'skipped', 'maintaining', 'draining'] as const;
const HOSTS_NAMED = 12;

const COLUMNS: readonly Column<RollDomain>[] = [
  { title: 'Domain', kind: 'lead', cell: ({ name }) => <Text>{name}</Text> },
  { title: 'Done', kind: 'usage', cell: (domain) => <Done {...domain} /> },
  { title: 'Now', kind: 'wide', cell: (domain) => <Stages {...domain} /> },
];

export function RollDomains({ domains }: { domains: readonly RollDomain[] }): VNode {
  return (
    <Panel title="Hosts in turn">
      <Table rows={domains} first={20} columns={COLUMNS} />
    </Panel>
  );
}

function Done({ hosts }: RollDomain): VNode {
  const done = hosts.filter(({ stage }) => stage === 'done').length;
  return (
    <div class="meter">
      <span>
        {number(done)} of {count(hosts.length, 'host')}
      </span>
      <Bar share={done / hosts.length} />
    </div>
  );
}

function Stages({ hosts }: RollDomain): VNode {
  return (
    <>
      {NOTABLE_STAGES.map((wanted) => {
        const own = hosts.filter(({ stage }) => stage === wanted);
        return (
          own.length > 0 && (
            <div key={wanted}>
              <b class={wanted === 'failed' ? 'over' : undefined}>{words(wanted)}</b>{' '}
              <HostLinks hosts={own.slice(0, HOSTS_NAMED)} />
              {own.length > HOSTS_NAMED && ` and ${number(own.length - HOSTS_NAMED)} more`}
            </div>
          )
        );
      })}
    </>
  );
}
