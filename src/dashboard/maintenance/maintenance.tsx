import type { VNode } from 'preact';
import type { PlanSummary } from '../../api/schemas.ts';
import { goTo, itemHref, type Params } from '../address.ts';
import { count, number, words } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Field, Form, TextInput, Tick } from '../parts/form.tsx';
import { Page, Panel } from '../parts/layout.tsx';
import { Empty, Failed, LoadedList } from '../parts/states.tsx';
import { Text, Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useAction } from '../use-action.ts';
import { useLiveLoad } from '../use-load.ts';
import { ResiliencePanel } from './resilience.tsx';

const RECENT_PLANS = 8;

export function Maintenance({ params }: { params: Params }): VNode {
  const { may } = useSession();
  return (
    <Page title="Maintenance" about="Empty hosts safely, and see what a failure would strand">
      <div class="columns">
        {may('berth:plans:create') && <DrainForm select={params.select} />}
        <RecentPlans />
      </div>
      {may('berth:resilience') && <ResiliencePanel params={params} />}
    </Page>
  );
}

function DrainForm({ select: given }: { select: string | undefined }): VNode {
  const { client } = useSession();
  const { busy, error, run } = useAction();
  const preview = ({ select, assume, stop, direct }: Params): void =>
    run(async () => {
      const options = { assume_same_resources: Boolean(assume), stop_blocked: Boolean(stop), make_room: !direct };
      goTo(itemHref('maintenance', (await client.createPlan({ goal: 'drain', select, ...options })).id));
    });
  return (
    <Panel title="Drain hosts">
      <Form class="padded stack" onSubmit={preview}>
        <Field
          label="Hosts to empty"
          hint={
            <>
              A selector, such as <code>@name=node-01</code> or <code>room=a</code>.
            </>
          }
        >
          <TextInput name="select" value={given} placeholder="@name=node-01" required />
        </Field>
        <Tick name="assume">Move consumers that Berth did not place, assuming the same resources</Tick>
        <Tick name="stop">Stop the consumers that cannot move</Tick>
        <Tick name="direct">Move nobody on other hosts to make room</Tick>
        <Failed error={error} />
        <div class="row">
          <button class="primary" aria-busy={busy}>
            Preview drain
          </button>
          <small>Nothing changes until you start it.</small>
        </div>
      </Form>
    </Panel>
  );
}

function RecentPlans(): VNode {
  const { client } = useSession();
  const plans = useLiveLoad(async () => (await client.listPlans({ limit: RECENT_PLANS })).plans, []);
  return (
    <Panel title="Recent plans">
      <LoadedList from={plans} whenNone={<Empty title="No plans yet">A previewed drain appears here.</Empty>}>
        {(plan) => <PlanItem key={plan.id} {...plan} />}
      </LoadedList>
    </Panel>
  );
}

function PlanItem({ id, goal, state, request, progress, actor, created_at }: PlanSummary): VNode {
  const { steps, succeeded, blocked } = progress;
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
        {blocked > 0 && `, ${number(blocked)} blocked`} · <Text>{actor}</Text> · <Time at={created_at} />
      </p>
    </li>
  );
}
