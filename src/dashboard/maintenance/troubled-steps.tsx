// The steps that need a person, above all the others: those that failed, and those whose executor has died.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Plan, Step, StepResult } from '../../api/schemas.ts';
import { describeStep } from '../../frontend/describe-step.ts';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { Choice } from '../parts/form.tsx';
import { Panel } from '../parts/layout.tsx';
import { Loaded, Notice } from '../parts/states.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad } from '../use-load.ts';
import { STEP_COLUMNS } from './steps.tsx';

const OUTCOMES = [
  ['', 'Choose'],
  ['succeeded', 'It was carried out'],
  ['failed', 'It was not carried out'],
] as const;

export function TroubledSteps({ plan, onChange }: { plan: Plan; onChange: () => void }): VNode {
  const { identity, may } = useSession();
  // The rows shift as the plan runs, so a dialog keeps the step that it was opened for.
  const [chosen, choose] = useState<Step>();
  const table = (
    title: string,
    about: string,
    steps: Step[],
    verb: string,
    isOffered: (step: Step) => boolean,
  ): VNode | false => {
    const action: Column<Step> = {
      title: 'Action',
      kind: 'wide',
      cell: (step) => isOffered(step) && <button onClick={() => choose(step)}>{verb}</button>,
    };
    return (
      steps.length > 0 && (
        <div class="alarming">
          <Panel title={title} about={about}>
            <Table
              rows={steps}
              first={10}
              columns={[...STEP_COLUMNS.filter((each) => each.title !== 'Holds'), action]}
            />
          </Panel>
        </div>
      )
    );
  };
  const Dialog = chosen?.state === 'failed' ? RetryDialog : SettleDialog;
  return (
    <>
      {table(
        'Steps whose executor has gone',
        'Their leases have run out. The next executor takes them again, or an admin can say how they ended.',
        plan.steps.filter(({ lease_expired }) => lease_expired),
        'Settle…',
        () => may('berth:steps:run') && identity.rules.includes('berth:steps:force'),
      )}
      {table(
        'Failed steps',
        'None is tried again unless you ask.',
        plan.steps.filter(({ state }) => state === 'failed'),
        'Retry…',
        ({ kind }) => may('berth:plans:start') && !plan.cancelled_at && kind !== 'start_host' && kind !== 'stop_host',
      )}
      {chosen && <Dialog step={chosen} plan={plan} onChange={onChange} onClose={() => choose(undefined)} />}
    </>
  );
}

interface DialogProps {
  readonly step: Step;
  readonly plan: Plan;
  readonly onChange: () => void;
  readonly onClose: () => void;
}

function RetryDialog({ step, plan, onChange, onClose }: DialogProps): VNode {
  const { client } = useSession();
  return (
    <ConfirmDialog
      title={`Retry step ${step.id}`}
      verb="Retry"
      onConfirm={() => client.retryStep(step.id).then(onChange)}
      onClose={onClose}
    >
      <p>
        An executor will try again to <Text>{describeStep(step)}</Text>.{' '}
        {plan.goal === 'roll'
          ? 'Its host’s whole turn is taken again.'
          : step.kind === 'move' && 'The destination is checked again first.'}
      </p>
    </ConfirmDialog>
  );
}

function SettleDialog({ step, plan, onChange, onClose }: DialogProps): VNode {
  const { client } = useSession();
  const [outcome, setOutcome] = useState<StepResult['outcome'] | ''>('');
  const result = outcome ? { outcome, force: true } : undefined;
  const preview = useLoad(async () => result && client.reportResult(step.id, result, { dry_run: true }), [outcome]);
  const isAbandoned = plan.steps.some(({ id, lease_expired }) => id === step.id && lease_expired);
  const isReady = result && isAbandoned && preview.data && !preview.pending;
  return (
    <ConfirmDialog
      title={`Settle step ${step.id}`}
      verb="Settle"
      onConfirm={isReady ? () => client.reportResult(step.id, result).then(onChange) : undefined}
      onClose={onClose}
    >
      <p>
        The executor <Text>{step.executor ?? ''}</Text> was to <Text>{describeStep(step)}</Text>. Look on the platform,
        and say what you find there.
      </p>
      <Choice label="Outcome" value={outcome} options={OUTCOMES} onChange={(to) => setOutcome(to as typeof outcome)} />
      {!isAbandoned && <Notice tone="info">It has ended meanwhile, or another executor has taken it.</Notice>}
      {result && isAbandoned && (
        <Loaded from={preview}>
          {(ended) =>
            ended && (
              <Notice tone={ended.state === outcome ? 'info' : 'warn'}>
                The step would end as {ended.state}. <Text>{ended.note ?? ''}</Text>
              </Notice>
            )
          }
        </Loaded>
      )}
    </ConfirmDialog>
  );
}
