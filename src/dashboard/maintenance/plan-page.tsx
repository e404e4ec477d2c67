// One plan: first as a preview, then as it runs.
import type { ComponentChildren, VNode } from 'preact';
import type { Plan, PlanProgress } from '../../api/schemas.ts';
import { hrefOf, numberIn } from '../address.ts';
import { byClass, classTitle, count, number, percent, words } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Facts, Figure, Page, Panel } from '../parts/layout.tsx';
import { Bar } from '../parts/meter.tsx';
import { Empty, Loaded, Notes } from '../parts/states.tsx';
import { HostLinks, Text, Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad, useRefresh } from '../use-load.ts';
import { Blockers, Leftovers } from './blockers.tsx';
import { PlanActions } from './plan-actions.tsx';
import { WaysPastBlockers } from './preview.tsx';
import { RollDomains } from './roll-domains.tsx';
import { Steps } from './steps.tsx';
import { TroubledSteps } from './troubled-steps.tsx';
import { WhatNext } from './what-next.tsx';

const WATCH_MS = 2000;
const HOSTS_NAMED = 12;

export function PlanPage({ id }: { id: string }): VNode {
  const { client } = useSession();
  const load = useLoad(() => client.getPlan(numberIn(id, 'plan')), [id]);
  const { data: plan } = load;
  // Someone else may start a proposed plan, or claim on a host that has been drained.
  useRefresh(load, plan?.state === 'running' || plan?.state === 'paused' ? WATCH_MS : 5 * WATCH_MS);
  return (
    <Page
      title={plan ? `${words(plan.goal)} ${plan.id}` : 'Plan'}
      parent={{ title: 'Maintenance', href: hrefOf('maintenance') }}
      badge={plan && <Badge state={plan.state} />}
      actions={plan && <PlanActions plan={plan} onChange={load.reload} />}
    >
      <Loaded from={load}>{(found) => <Details plan={found} onChange={load.reload} />}</Loaded>
    </Page>
  );
}

function Details({ plan, onChange }: { plan: Plan; onChange: () => void }): VNode {
  const { blockers, steps } = plan;
  return (
    <>
      <Facts facts={factsOf(plan)} />
      <WhatNext plan={plan} />
      <Notes notes={plan.notes} />
      {plan.started_at && <Progress {...plan.progress} />}
      <TroubledSteps plan={plan} onChange={onChange} />
      {plan.domains && <RollDomains domains={plan.domains} />}
      {plan.left_count > 0 && (
        <Panel
          title="Left on the hosts"
          about={plan.left_count > plan.left.length && `Berth lists only the first ${number(plan.left.length)}.`}
          actions={<small>{count(plan.left_count, 'consumer')}</small>}
        >
          <Leftovers left={plan.left} />
        </Panel>
      )}
      {blockers.length > 0 && (
        <Panel
          title="Blockers"
          about={`${count(blockers.length, 'consumer')} cannot move.`}
          actions={<WaysPastBlockers plan={plan} />}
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
      byClass(peaks).map(([name, { before, after }]) => [
        `Peak ${classTitle(name)}`,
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
