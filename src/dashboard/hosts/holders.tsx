import type { VNode } from 'preact';
import type { Consumer, HostDetail } from '../../api/schemas.ts';
import { HOLDER_COLUMNS } from '../consumers/columns.tsx';
import { Panel } from '../parts/layout.tsx';
import { Paged } from '../parts/paged.tsx';
import { Empty } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';
import { useSession } from '../session.ts';
import { usePages } from '../use-pages.ts';

const PAGE_ROWS = 20;

export function Holders({ host: { uuid, providers } }: { host: HostDetail }): VNode {
  const { client } = useSession();
  const pages = usePages(
    (page) =>
      client
        .listConsumers({ ...page, provider: uuid, count: true })
        .then((list) => ({ ...list, items: list.consumers })),
    [uuid],
    { limit: PAGE_ROWS },
  );
  // What a consumer holds on other hosts is left out, so that the rows add up to this host's use.
  const here = new Set(providers.map((provider) => provider.uuid));
  const shareOf = (consumer: Consumer): Consumer => ({
    ...consumer,
    allocations: Object.fromEntries(Object.entries(consumer.allocations).filter(([provider]) => here.has(provider))),
  });
  return (
    <Panel title="Holders">
      <Paged from={pages} whenNone={<Empty title="Nobody holds anything here" />}>
        {(consumers) => <Table rows={consumers.map(shareOf)} columns={HOLDER_COLUMNS} />}
      </Paged>
    </Panel>
  );
}
