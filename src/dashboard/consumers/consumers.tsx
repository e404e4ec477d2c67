import type { VNode } from 'preact';
import type { Query } from '../../api/operations.ts';
import type { Consumer, Named } from '../../api/schemas.ts';
import { nameOf } from '../../support/labels.ts';
import type { Params } from '../address.ts';
import { Listing } from '../lists/listing.tsx';
import { Page } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { useSession } from '../session.ts';
import { CONSUMER_COLUMNS } from './columns.tsx';

export function Consumers({ params }: { params: Params }): VNode {
  const { client } = useSession();
  return (
    <Page title="Consumers" about="Everything that holds a share of a host">
      <Listing<Consumer & Named>
        kind="consumers"
        params={params}
        read={async (query) => {
          const { consumers, ...page } = await client.listConsumers(query as Query<'listConsumers'>);
          return { ...page, items: consumers.map((consumer) => ({ ...consumer, name: nameOf(consumer) })) };
        }}
        columns={() => [...CONSUMER_COLUMNS]}
        defaultSort="uuid"
        startsDescending={(sort) => sort === 'created_at'}
        examples={{ search: 'Name, UUID, project or label value', select: 'app=db, @project=web, @host=node-*' }}
        whenNone={
          <Empty title="Nothing is claimed yet">
            Place some work with <code>berth place</code>, or claim through Placement's API.
          </Empty>
        }
      />
    </Page>
  );
}
