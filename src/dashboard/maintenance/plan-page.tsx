// One plan: first as a preview, then as it runs.
import type { ComponentChildren, VNode } from 'preact';
import type { Plan, PlanProgress } from '../../api/schemas.ts';
import { termFor } from '../../support/labels.ts';
import { hrefOf } from '../address.ts';
import { count, number, percent, words } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Facts, Figure, Page, Panel } from '../parts/layout.tsx';
import { Bar } from '../parts/meter.tsx';
import { Empty, Loaded, Notes, Notice } from '../parts/states.tsx';
import { HostLinks, Text, Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad, useRefresh } from '../use-load.ts';
import { Blockers, Leftovers } from './blockers.tsx';
import { PlanActions, PreviewAssuming } from './plan-actions.tsx';
import { Steps } from './steps.tsx';

const WATCH_MS = 2000;
const HOSTS_NAMED = 12;

export function PlanPage({ id }: { id: string }): VNode {
  const { client } = useSession();
  const load = useLoad(() => client.getPlan(Number(id)), [id]);
  const { data: plan } = load;
  // Someone else may start a proposed plan, or claim on a host that has been drained.
  useRefresh(load, plan?.state === 'running' ? WATCH_MS : plan !== undefined && 5 * WATCH_MS);
  return (
    <Page
      title={`${words(plan?.goal ?? 'plan')} ${id}`}
      parent={{ title: 'Maintenance', href: hrefOf('maintenance') }}
      badge={plan && <Badge state={plan.state} />}
      actions={plan && <PlanActions plan={plan} onChange={load.reload} />}
    >
      <Loaded from={load}>{(found) => <Details plan={found} />}</Loaded>
    </Page>
  );
}

function Details({ plan }: { plan: Plan }): VNode {
  const { blockers, steps } = plan;
  return (
    <>
      <Facts facts={factsOf(plan)} />
      <WhatNext {...plan} />
      <Notes notes={plan.notes} />
      {plan.started_at && <Progress {...plan.progress} />}
      {plan.left_count > 0 && (
        <Panel title="Left on the hosts" actions={<small>{count(plan.left_count, 'consumer')}</small>}>
          <Leftovers left={plan.left} />
        </Panel>
      )}
      {blockers.length > 0 && (
        <Panel
          title="Blockers"
          about={`${count(blockers.length, 'consumer')} cannot move.`}
          actions={<PreviewAssuming plan={plan} />}
        >
          <Blockers blockers={blockers} />
        </Panel>
      )}
      <Panel title="Steps" actions={<small>{count(steps.length, 'step')}</small>}>
        {steps.length > 0 ? <Steps steps={steps} /> : <Empty title="There is nothing to move" />}
      </Panel>
    </>
  );
}

function factsOf({
  request,
  hosts,
  imbalance,
  peaks = {},
  actor,
  created_at,
  started_at,
}: Plan): Record<string, ComponentChildren> {
  return {
    Selector: request.select && (
      <code>
        <Text>{request.select}</Text>
      </code>
    ),
    Hosts: hosts.length > HOSTS_NAMED ? number(hosts.length) : hosts.length > 0 && <HostLinks hosts={hosts} />,
    Imbalance: imbalance && `${percent(imbalance.before)} → ${percent(imbalance.after)}`,
    ...Object.fromEntries(
      Object.entries(peaks).map(([name, { before, after }]) => [
        `Peak ${name}`,
        `${percent(before)} → ${percent(after)}`,
      ]),
    ),
    Previewed: (
      <>
        <Time at={created_at} /> by <Text>{actor}</Text>
      </>
    ),
    Started: started_at && <Time at={started_at} />,
  };
}

function WhatNext({ goal, state, hosts, started_at, cancelled_at, pause_reason, unmet }: Plan): VNode | null {
  const executor = <code>berth run</code>;
  if (state === 'proposed')
    return (
      <Notice tone="info">
        This is a preview, and nothing has changed. Once it is started, {executor} carries out the steps.
      </Notice>
    );
  if (state === 'paused')
    return (
      <Notice tone="warn">
        It is paused until <code>berth plan resume</code>. <Text>{pause_reason ?? ''}</Text>
      </Notice>
    );
  if (state === 'running' && cancelled_at)
    return <Notice tone="info">It is cancelled, and waits for the result of the steps that may be running.</Notice>;
  if (state === 'running')
    return (
      <Notice tone="info">Berth touches no machine: {executor} carries out the steps. This page follows along.</Notice>
    );
  // The plan's own selector may no longer pick them, as @state=active would not.
  const select = hosts.length > HOSTS_NAMED ? '@state=cordoned' : termFor('@name', ...hosts.map(({ name }) => name));
  return (
    <Notice tone={unmet === null ? 'good' : 'warn'}>
      <b>Its goal {unmet === null ? 'holds' : 'does not hold'} now.</b> {unmet && <Text>{unmet}</Text>}
      {goal === 'drain' && started_at && (
        <>
          {' '}
          Drained hosts stay cordoned until you <a href={hrefOf('hosts', { select })}>uncordon them</a>.
        </>
      )}
    </Notice>
  );
}

function Progress({ steps, succeeded, moved, remaining, blocked, failed, cancelled }: PlanProgress): VNode {
  const counts = { Moved: moved, Remaining: remaining, Blocked: blocked, Failed: failed };
  return (
    <div class="figures">
      {steps > 0 && (
        <Figure title="Progress" value={percent(succeeded / steps)}>
          <Bar share={succeeded / steps} />
          <p class="muted" role="status">
            {number(succeeded)} of {count(steps, 'step')}
            {cancelled > 0 && `, ${number(cancelled)} cancelled`}
          </p>
        </Figure>
      )}
      {Object.entries(counts).map(([title, value]) => (
        <Figure key={title} title={title} value={number(value)} />
      ))}
    </div>
  );
}
