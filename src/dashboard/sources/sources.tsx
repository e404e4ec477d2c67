import type { VNode } from 'preact';
import type { Source } from '../../api/schemas.ts';
import { collect } from '../../support/collections.ts';
import { hrefOf } from '../address.ts';
import { number } from '../format.ts';
import { Page } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { Text, Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';

const COLUMNS: readonly Column<Source>[] = [
  { title: 'Source', kind: 'lead', cell: ({ name }) => <Text>{name}</Text> },
  { title: 'Last sync', cell: ({ synced_at }) => <Time at={synced_at} /> },
  { title: 'By', cell: ({ synced_by }) => <Text>{synced_by}</Text> },
  { title: 'Hosts', cell: ({ hosts }) => number(hosts) },
  { title: 'Consumers', cell: ({ consumers }) => number(consumers) },
  { title: 'Rules', cell: ({ rules }) => <RuleCount count={rules.length} /> },
];

export function Sources(): VNode {
  const { client } = useSession();
  const load = useLiveLoad(() => collect(client.sources()), []);
  return (
    <Page title="Sources" about="The platforms that tell Berth what they run, and what each last listed">
      <Loaded from={load}>
        {(sources) => (
          <div class="panel">
            {sources.length > 0 ? (
              <Table rows={sources} columns={COLUMNS} />
            ) : (
              <Empty title="No platform has been synced">
                <code>berth sync</code> reads Nova, Incus, Proxmox or Compute Engine into Berth.
              </Empty>
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function RuleCount({ count }: { count: number }): VNode {
  const isLink = useSession().may('berth:policy:show') && count > 0;
  return isLink ? <a href={hrefOf('rules')}>{number(count)}</a> : <>{number(count)}</>;
}
