import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Plan } from '../../api/schemas.ts';
import { count } from '../format.ts';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { Tick } from '../parts/form.tsx';
import { Failed } from '../parts/states.tsx';
import { useSession } from '../session.ts';
import { useAction } from '../use-action.ts';
import { StartDialog } from './start-dialog.tsx';

interface DialogProps {
  readonly plan: Plan;
  readonly onChange: () => void;
  readonly onClose: () => void;
}

export function PlanActions({ plan, onChange }: Omit<DialogProps, 'onClose'>): VNode {
  const { client, may } = useSession();
  const { id, state, cancelled_at } = plan;
  const [open, setOpen] = useState<'start' | 'resume' | 'cancel'>();
  const pausing = useAction();
  const canHalt = ['proposed', 'running', 'paused'].includes(state) && !cancelled_at && may('berth:plans:cancel');
  const dialog = { plan, onChange, onClose: () => setOpen(undefined) };
  return (
    <>
      <Failed error={pausing.error} />
      {canHalt && <button onClick={() => setOpen('cancel')}>Cancel plan…</button>}
      {canHalt && state === 'running' && (
        <button aria-busy={pausing.busy} onClick={() => pausing.run(() => client.pausePlan(id).then(onChange))}>
          Pause
        </button>
      )}
      {state === 'proposed' && may('berth:plans:start') && (
        <button class="primary" onClick={() => setOpen('start')}>
          Start…
        </button>
      )}
      {state === 'paused' && !cancelled_at && may('berth:plans:start') && (
        <button class="primary" onClick={() => setOpen('resume')}>
          Resume…
        </button>
      )}
      {open === 'start' && <StartDialog {...dialog} />}
      {open === 'resume' && <ResumeDialog {...dialog} />}
      {open === 'cancel' && <CancelDialog {...dialog} />}
    </>
  );
}

function ResumeDialog({ plan: { id, goal, domains = [] }, onChange, onClose }: DialogProps): VNode {
  const { client } = useSession();
  const [skip, setSkip] = useState(false);
  const failed = domains.flatMap(({ hosts }) => hosts).filter(({ stage }) => stage === 'failed').length;
  return (
    <ConfirmDialog
      title={`Resume ${goal} ${id}`}
      verb="Resume"
      onConfirm={() => client.resumePlan(id, { skip }).then(onChange)}
      onClose={onClose}
    >
      <p>
        Its steps are offered to executors again. A <code>berth run</code> without <code>--watch</code> has ended at the
        pause, so run it again.
      </p>
      {failed > 0 && (
        <Tick checked={skip} onChange={setSkip}>
          Skip the {count(failed, 'failed host')}, instead of trying again. A skipped host stays cordoned.
        </Tick>
      )}
    </ConfirmDialog>
  );
}

function CancelDialog({ plan: { id, goal }, onChange, onClose }: DialogProps): VNode {
  const { client } = useSession();
  return (
    <ConfirmDialog
      title={`Cancel ${goal} ${id}`}
      verb="Cancel plan"
      onConfirm={() => client.cancelPlan(id).then(onChange)}
      onClose={onClose}
    >
      <p>
        Steps that no executor has taken are dropped, and their holds are released. A step that may be running keeps its
        hold until it has a result.{' '}
        {goal === 'roll'
          ? 'Hosts whose command has not begun are uncordoned, and what was stopped on them is started.'
          : 'Cordoned hosts stay cordoned.'}
      </p>
    </ConfirmDialog>
  );
}
