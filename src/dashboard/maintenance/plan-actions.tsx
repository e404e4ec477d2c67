import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Plan } from '../../api/schemas.ts';
import { goTo, itemHref } from '../address.ts';
import { count } from '../format.ts';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { Failed, Notice } from '../parts/states.tsx';
import { useSession } from '../session.ts';
import { useAction } from '../use-action.ts';

export function PlanActions({ plan, onChange }: { plan: Plan; onChange: () => void }): VNode {
  const { client, may } = useSession();
  const { id, goal, state, cancelled_at } = plan;
  const [open, setOpen] = useState<'start' | 'cancel'>();
  const close = (): void => setOpen(undefined);
  const canCancel = ['proposed', 'running', 'paused'].includes(state) && !cancelled_at && may('berth:plans:cancel');
  return (
    <>
      {canCancel && <button onClick={() => setOpen('cancel')}>Cancel plan…</button>}
      {state === 'proposed' && may('berth:plans:start') && (
        <button class="primary" onClick={() => setOpen('start')}>
          Start…
        </button>
      )}
      {open === 'start' && (
        <ConfirmDialog
          title={`Start ${goal} ${id}`}
          verb="Start"
          onConfirm={() => client.startPlan(id).then(onChange)}
          onClose={close}
        >
          <StartEffects {...plan} />
        </ConfirmDialog>
      )}
      {open === 'cancel' && (
        <ConfirmDialog
          title={`Cancel ${goal} ${id}`}
          verb="Cancel plan"
          onConfirm={() => client.cancelPlan(id).then(onChange)}
          onClose={close}
        >
          <p>
            Steps that no executor has taken are dropped, and their holds are released. A step that may be running keeps
            its hold until it has a result. Cordoned hosts stay cordoned.
          </p>
        </ConfirmDialog>
      )}
    </>
  );
}

function StartEffects({ goal, hosts, steps, blockers }: Plan): VNode {
  const stopped = steps.flatMap((step) => (step.kind === 'stop' ? step.consumers : [])).length;
  return (
    <>
      <p>
        This {goal === 'drain' && `cordons ${count(hosts.length, 'host')}, `}holds the destinations, and offers{' '}
        {count(steps.length, 'step')} to executors.
      </p>
      {stopped > 0 && <Notice tone="warn">It stops {count(stopped, 'consumer')}.</Notice>}
      {blockers.length > 0 && (
        <Notice tone="warn">It leaves {count(blockers.length, 'blocked consumer')} behind.</Notice>
      )}
    </>
  );
}

/** The way past the commonest blocker, a consumer that was claimed through Placement's routes. */
export function PreviewAssuming({ plan: { goal, state, request, blockers } }: { plan: Plan }): VNode | null {
  const { client, may } = useSession();
  const { busy, error, run } = useAction();
  const helps = state === 'proposed' && blockers.some(({ cause }) => cause === 'no_request');
  if (!helps || goal === 'grow' || !may('berth:plans:create')) return null;
  const preview = async (): Promise<void> =>
    goTo(itemHref('maintenance', (await client.createPlan({ ...request, goal, assume_same_resources: true })).id));
  return (
    <>
      <Failed error={error} />
      <button aria-busy={busy} onClick={() => run(preview)}>
        Preview assuming the same resources
      </button>
    </>
  );
}
