import type { VNode } from 'preact';
import type { Attempt, Step } from '../../api/schemas.ts';
import { sumAmounts } from '../../frontend/consumers.ts';
import { amounts, count, words } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { ConsumerLink, HostLink, Text } from '../parts/text.tsx';

/** A line for each of the step's consumers, which are several if they must stay together. */
function lines(line: (consumer: Step['consumers'][number]) => VNode | string): Column<Step>['cell'] {
  return ({ consumers }) => consumers.map((consumer) => <div key={consumer.uuid}>{line(consumer)}</div>);
}

export const STEP_COLUMNS: readonly Column<Step>[] = [
  {
    title: 'Step',
    kind: 'lead',
    cell: (step) =>
      step.host ? (
        <>
          {words(step.kind)} <HostLink host={step.host} />
        </>
      ) : (
        lines(({ uuid, labels }) => (
          <>
            {words(step.kind)} <ConsumerLink uuid={uuid} labels={labels} />
          </>
        ))(step)
      ),
  },
  { title: 'From', cell: lines(({ from }) => <HostLink host={from} />) },
  { title: 'To', cell: lines(({ to }) => (to ? <HostLink host={to} /> : '–')) },
  {
    title: 'Holds',
    kind: 'wide',
    cell: lines(({ from_allocations }) => amounts(sumAmounts(Object.values(from_allocations)))),
  },
  { title: 'State', kind: 'wide', cell: (step) => <Outcome {...step} /> },
];

export function Steps({ steps }: { steps: readonly Step[] }): VNode {
  return <Table rows={steps} columns={STEP_COLUMNS} />;
}

function Outcome({ state, executor, note, attempts }: Step): VNode {
  return (
    <>
      <Badge state={state} />{' '}
      {executor && (
        <small>
          <Text>{executor}</Text>
        </small>
      )}
      {note && (
        <p class="muted">
          <Text>{note}</Text>
        </p>
      )}
      {attempts.length > 0 && (
        <details>
          <summary>{count(attempts.length, 'attempt')}</summary>
          <pre>{attempts.map(describeAttempt).join('\n\n')}</pre>
        </details>
      )}
    </>
  );
}

function describeAttempt({ exit_status, error, duration_ms, output }: Attempt): string {
  return `${error ?? `Exit status ${exit_status}`}, after ${(duration_ms / 1000).toFixed(1)} s\n${output}`.trim();
}
