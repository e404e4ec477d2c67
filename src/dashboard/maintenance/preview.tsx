// Asking for a plan, and going to its preview.
import type { VNode } from 'preact';
import type { Plan, PlanRequest } from '../../api/schemas.ts';
import type { BerthClient } from '../../client/client.ts';
import { goTo, itemHref } from '../address.ts';
import { Failed } from '../parts/states.tsx';
import { useSession } from '../session.ts';
import { useAction } from '../use-action.ts';

export async function openPreview(client: BerthClient, request: PlanRequest): Promise<void> {
  goTo(itemHref('maintenance', (await client.createPlan(request)).id));
}

/** Nobody can be moved off a dead host, only rebuilt elsewhere, so a drain of such hosts goes out as a recovery. */
export async function recoveryIfDown(client: BerthClient, request: PlanRequest): Promise<PlanRequest> {
  const { goal, select } = request;
  if (goal !== 'drain' || !select) return request;
  const {
    hosts: [first],
  } = await client.listHosts({ select, limit: 1 });
  if (first?.state !== 'down') return request;
  const { hosts: live } = await client.listHosts({ select: `${select},@state!=down`, limit: 1 });
  return live.length > 0 ? request : recoveryFor(request);
}

function recoveryFor({ select, assume_same_resources, make_room }: Plan['request']): PlanRequest {
  return { goal: 'recover', select, assume_same_resources, make_room };
}

export function PreviewButton({ request, children }: { request: PlanRequest; children: string }): VNode | null {
  const { client, may } = useSession();
  const { busy, error, run } = useAction();
  if (!may('berth:plans:create')) return null;
  return (
    <>
      <Failed error={error} />
      <button aria-busy={busy} onClick={() => run(() => openPreview(client, request))}>
        {children}
      </button>
    </>
  );
}

export function WaysPastBlockers({ plan: { goal, state, request, blockers } }: { plan: Plan }): VNode | null {
  const has = (wanted: string): boolean => blockers.some(({ cause }) => cause === wanted);
  if (goal === 'grow') return null;
  return (
    <>
      {state === 'proposed' && has('no_request') && (
        <PreviewButton request={{ ...request, goal, assume_same_resources: true }}>
          Preview assuming the same resources
        </PreviewButton>
      )}
      {has('host_down') && (
        <PreviewButton request={recoveryFor(request)}>Preview recovery of the down hosts</PreviewButton>
      )}
    </>
  );
}
