import type { VNode } from 'preact';
import type { PlanSummary } from '../../api/schemas.ts';
import { itemHref, type Params } from '../address.ts';
import { count, number, words } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Page, Panel } from '../parts/layout.tsx';
import { PagedList } from '../parts/paged.tsx';
import { Empty } from '../parts/states.tsx';
import { Text, Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { usePages } from '../use-pages.ts';
import { DownHosts } from './down-hosts.tsx';
import { PlanForm } from './plan-form.tsx';
import { ResiliencePanel } from './resilience.tsx';

const PAGE_ROWS = 6;

export function Maintenance({ params }: { params: Params }): VNode {
  const { may } = useSession();
  return (
    <Page title="Maintenance" about="Drain, recover, rebalance and roll, and see what a failure would strand">
      <div class="columns">
        {may('berth:plans:create') && <PlanForm params={params} />}
        <Plans />
      </div>
      {may('berth:hosts:list') && <DownHosts />}
      {may('berth:resilience') && <ResiliencePanel params={params} />}
    </Page>
  );
}

function Plans(): VNode {
  const { client } = useSession();
  const plans = usePages((page) => client.listPlans(page).then(({ plans: items, next }) => ({ items, next })), [], {
    limit: PAGE_ROWS,
  });
  return (
    <Panel title="Plans">
      <PagedList from={plans} whenNone={<Empty title="No plans yet">Each preview appears here.</Empty>}>
        {(plan) => <PlanItem key={plan.id} {...plan} />}
      </PagedList>
    </Panel>
  );
}

function PlanItem({ id, goal, state, request, progress, actor, created_at }: PlanSummary): VNode {
  const { steps, succeeded, failed, blocked } = progress;
  return (
    <li>
      <div class="row between">
        <span class="clamped">
          <a href={itemHref('maintenance', id)}>
            {words(goal)} {id}
          </a>{' '}
          {request.select && (
            <code>
              <Text>{request.select}</Text>
            </code>
          )}
        </span>
        <Badge state={state} />
      </div>
      <p class="muted">
        {state !== 'proposed' && `${number(succeeded)} of `}
        {count(steps, 'step')}
        {failed > 0 && <b class="over">, {number(failed)} failed</b>}
        {blocked > 0 && `, ${number(blocked)} blocked`} · <Text>{actor}</Text> · <Time at={created_at} />
      </p>
    </li>
  );
}
