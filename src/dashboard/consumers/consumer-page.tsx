import type { VNode } from 'preact';
import type { Consumer } from '../../api/schemas.ts';
import { labelIn } from '../../support/labels.ts';
import { hrefOf } from '../address.ts';
import { amounts } from '../format.ts';
import { BulkActions } from '../lists/bulk-actions.tsx';
import { targetOf } from '../lists/bulk-change.ts';
import { History } from '../parts/history.tsx';
import { Facts, Page, Panel } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';
import { HostLink, HostLinks, LabelChips, ProjectLink, Text, Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';

export function ConsumerPage({ id }: { id: string }): VNode {
  const { client } = useSession();
  const load = useLiveLoad(() => client.getConsumer(id), [id]);
  const { uuid, labels = {} } = load.data ?? {};
  return (
    <Page
      title={labelIn(labels, 'name') || id}
      parent={{ title: 'Consumers', href: hrefOf('consumers') }}
      actions={
        uuid && (
          <BulkActions target={targetOf('consumers', [{ uuid, name: uuid }])} verbs={['Label']} onDone={load.reload} />
        )
      }
    >
      <Loaded from={load}>{(consumer) => <Details consumer={consumer} />}</Loaded>
      {/* A released consumer still has a history. */}
      <History title="History" about={{ consumer: id }} limit={20} revision={JSON.stringify(labels)} />
    </Page>
  );
}

function Details({ consumer }: { consumer: Consumer }): VNode {
  const { labels, hosts, request } = consumer;
  const facts = {
    UUID: labelIn(labels, 'name') && <span class="uuid">{consumer.uuid}</span>,
    Host: hosts.length > 0 && <HostLinks hosts={hosts} />,
    Project: <ProjectLink id={consumer.project_id} />,
    User: <Text>{consumer.user_id}</Text>,
    Type: consumer.consumer_type ?? 'unknown',
    Created: <Time at={consumer.created_at} />,
    Changed: <Time at={consumer.updated_at} />,
    Labels: Object.keys(labels).length > 0 && <LabelChips labels={labels} section="consumers" />,
  };
  return (
    <>
      <Facts facts={facts} />
      <div class="columns lopsided">
        <Panel title="Allocations">
          <Table
            rows={Object.entries(consumer.allocations)}
            columns={[
              { title: 'Provider', kind: 'lead', cell: ([uuid, { name }]) => <HostLink host={{ uuid, name }} /> },
              { title: 'Holds', kind: 'wide', cell: ([, { resources }]) => amounts(resources) },
            ]}
          />
        </Panel>
        <Panel title="Stored request">
          {request ? (
            <pre class="padded">{JSON.stringify(request, null, 2)}</pre>
          ) : (
            <Empty title="Berth did not place it">A plan moves it only if told to assume the same resources.</Empty>
          )}
        </Panel>
      </div>
    </>
  );
}
