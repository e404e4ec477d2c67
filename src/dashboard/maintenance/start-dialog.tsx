// Starting a plan, but only while its preview is still true.
import type { VNode } from 'preact';
import type { Plan } from '../../api/schemas.ts';
import { count } from '../format.ts';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { Loaded, Notice } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad } from '../use-load.ts';
import { changesSince, stoppedIn } from './outdated.ts';
import { openPreview, recoveryIfDown } from './preview.tsx';

export function StartDialog({
  plan,
  onChange,
  onClose,
}: {
  plan: Plan;
  onChange: () => void;
  onClose: () => void;
}): VNode {
  const { client, may } = useSession();
  const { id, goal, request } = plan;
  const mayPlan = may('berth:plans:create');
  const check = useLoad(() => changesSince(client, plan, mayPlan), []);
  const isOutdated = Boolean(check.data?.length);
  const start = async (): Promise<void> => {
    // The dialog may have stood open for long.
    if ((await changesSince(client, plan, mayPlan)).length > 0) {
      check.reload();
      throw new Error('The fleet has just changed, so nothing was started.');
    }
    await client.startPlan(id).finally(onChange);
  };
  const again =
    mayPlan && goal !== 'grow'
      ? async () => openPreview(client, await recoveryIfDown(client, { ...request, goal }))
      : undefined;
  return (
    <ConfirmDialog
      title={`Start ${goal} ${id}`}
      verb={isOutdated ? 'Preview again' : 'Start'}
      onConfirm={check.pending || !check.data ? undefined : isOutdated ? again : start}
      onClose={onClose}
    >
      <Loaded from={check}>{(changes) => (isOutdated ? <Outdated changes={changes} /> : <Effects {...plan} />)}</Loaded>
    </ConfirmDialog>
  );
}

function Outdated({ changes }: { changes: readonly string[] }): VNode {
  return (
    <Notice tone="warn">
      <b>This preview is outdated, and cannot be started.</b>
      {changes.map((change) => (
        <p key={change}>
          <Text>{change}</Text>
        </p>
      ))}
    </Notice>
  );
}

function Effects(plan: Plan): VNode {
  const { goal, hosts, steps, blockers } = plan;
  const stopped = stoppedIn(plan).length;
  const first =
    goal === 'roll'
      ? `takes ${count(hosts.length, 'host')} in batches`
      : `${goal === 'drain' ? `cordons ${count(hosts.length, 'host')}, ` : ''}holds the destinations`;
  return (
    <div class="stack">
      <p>
        This {first}, and offers {count(steps.length, 'step')} to executors.
      </p>
      {goal === 'recover' && <Notice tone="warn">Be sure that the hosts are fenced, or a guest may run twice.</Notice>}
      {stopped > 0 && <Notice tone="warn">It stops {count(stopped, 'consumer')}.</Notice>}
      {blockers.length > 0 && (
        <Notice tone="warn">It leaves {count(blockers.length, 'blocked consumer')} behind.</Notice>
      )}
    </div>
  );
}
