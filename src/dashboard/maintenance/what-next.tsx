// Where a plan stands, and what it waits for.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Named, Plan } from '../../api/schemas.ts';
import { collect } from '../../support/collections.ts';
import { count } from '../format.ts';
import { Notice } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { StateDialog } from './state-dialog.tsx';

export function WhatNext({ plan }: { plan: Plan }): VNode {
  const { goal, state, started_at, cancelled_at, pause_reason, unmet } = plan;
  if (state === 'proposed')
    return (
      <Notice tone="info">
        This is a preview, and nothing has changed. Once it is started, <code>berth run</code> carries out the steps.
      </Notice>
    );
  if (state === 'paused')
    return (
      <Notice tone="warn">
        It is paused, and keeps its holds. <Text>{pause_reason ?? ''}</Text>
      </Notice>
    );
  if (state === 'running' && cancelled_at)
    return <Notice tone="info">It is cancelled, and waits for the result of the steps that may be running.</Notice>;
  if (state === 'running') return <Executors {...plan} />;
  return (
    <Notice tone={unmet === null ? 'good' : 'warn'}>
      <b>Its goal {unmet === null ? 'holds' : 'does not hold'} now.</b> {unmet && <Text>{unmet}</Text>}{' '}
      {goal === 'drain' && started_at && <Uncordon {...plan} />}
    </Notice>
  );
}

/** Executors do not register, so one is known only by a lease that it keeps alive. */
function Executors({ id, goal, steps }: Plan): VNode {
  const isAttended = steps.some(({ state, lease_expired }) => state === 'running' && !lease_expired);
  const ready = steps.filter(({ state, lease_expired }) => state === 'pending' || lease_expired).length;
  if (isAttended || ready === 0)
    return (
      <Notice tone="info">
        Berth touches no machine: <code>berth run</code> carries out the steps. This page follows along.
      </Notice>
    );
  return (
    <Notice tone="warn">
      <b>No executor is working on this plan.</b> It has {count(ready, 'step')} ready. Berth touches no machine, so run{' '}
      <code>berth run --plan {id}</code> with <code class="flag">--platform</code> or <code class="flag">--exec</code>
      {goal === 'roll' && (
        <>
          , and <code class="flag">--maintain</code>
        </>
      )}
      .
    </Notice>
  );
}

function Uncordon({ id }: Plan): VNode {
  const { client, may } = useSession();
  const [isOpen, setOpen] = useState(false);
  const [done, setDone] = useState<number>();
  // A host that a person, a source or another plan has closed has another owner, and is theirs to open.
  const own = async (): Promise<Named[]> =>
    (await collect(client.hosts({ select: '@state=cordoned' }))).filter(
      ({ state_owner }) => state_owner === `plan ${id}`,
    );
  if (done !== undefined) return <>Uncordoned {count(done, 'host')}.</>;
  if (!may('berth:labels') || !may('berth:hosts:update')) return <>Drained hosts stay cordoned.</>;
  return (
    <>
      Drained hosts stay cordoned until you{' '}
      <button class="link" onClick={() => setOpen(true)}>
        uncordon them
      </button>
      .
      {isOpen && (
        <StateDialog
          verb="Uncordon"
          find={own}
          change={{ from: 'cordoned', state: 'active' }}
          onDone={setDone}
          onClose={() => setOpen(false)}
        >
          Only hosts that this plan cordoned are offered for new work again.
        </StateDialog>
      )}
    </>
  );
}
