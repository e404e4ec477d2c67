import type { VNode } from 'preact';
import type { HostDetail } from '../../api/schemas.ts';
import { describeStateOrigin } from '../../frontend/hosts.ts';
import { hrefOf } from '../address.ts';
import { byClass } from '../format.ts';
import { levelOf } from '../fullness.ts';
import { BulkActions } from '../lists/bulk-actions.tsx';
import { targetOf } from '../lists/bulk-change.ts';
import { Badge } from '../parts/badge.tsx';
import { History } from '../parts/history.tsx';
import { Facts, Page } from '../parts/layout.tsx';
import { Gauge } from '../parts/meter.tsx';
import { Loaded } from '../parts/states.tsx';
import { HostChips, LabelChips, Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';
import { Holders } from './holders.tsx';
import { ProviderTree } from './provider-tree.tsx';

const VERBS_BY_STATE = {
  active: ['Label', 'Cordon'],
  cordoned: ['Label', 'Uncordon'],
  down: ['Label'],
  provisioning: ['Label'],
} as const;

export function HostPage({ id }: { id: string }): VNode {
  const { client } = useSession();
  const load = useLiveLoad(() => client.getHost(id), [id]);
  const { data: host } = load;
  return (
    <Page
      title={host?.name ?? 'Host'}
      parent={{ title: 'Hosts', href: hrefOf('hosts') }}
      badge={host && <Badge state={host.state} />}
      actions={
        host && (
          <BulkActions target={targetOf('hosts', [host])} verbs={VERBS_BY_STATE[host.state]} onDone={load.reload} />
        )
      }
    >
      <Loaded from={load}>{(found) => <Details host={found} />}</Loaded>
    </Page>
  );
}

function Details({ host }: { host: HostDetail }): VNode {
  const { uuid, labels, aggregates, template, resources, providers, state } = host;
  const [origin] = describeStateOrigin(host);
  const facts = {
    UUID: <span class="uuid">{uuid}</span>,
    State: origin && <Text>{origin}</Text>,
    Source: host.source && <Text>{host.source}</Text>,
    Labels: Object.keys(labels).length > 0 && <LabelChips labels={labels} section="hosts" />,
    Aggregates: aggregates.length > 0 && <HostChips of="@aggregate" values={aggregates} />,
    Template: template && <Text>{template}</Text>,
  };
  return (
    <>
      <Facts facts={facts} />
      <div class="figures">
        {byClass(resources).map(([name, figures]) => (
          <Gauge key={name} resourceClass={name} figures={figures} level={levelOf(figures)} />
        ))}
      </div>
      <ProviderTree providers={providers} />
      <div class="columns lopsided">
        {useSession().may('berth:consumers:list') && <Holders host={host} />}
        <History title="History" about={{ provider: uuid }} limit={12} revision={JSON.stringify([state, labels])} />
      </div>
    </>
  );
}
