// A repair and its undo, each after a preview of what it does.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Audit, Finding } from '../../api/schemas.ts';
import type { BerthClient } from '../../client/client.ts';
import { countRemovals } from '../../frontend/audits.ts';
import { sumAmounts } from '../../frontend/consumers.ts';
import { amounts, count, shortUuid, words } from '../format.ts';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { Tick } from '../parts/form.tsx';
import { Loaded, Notice } from '../parts/states.tsx';
import { useFirstFew } from '../parts/table.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { isAnswerLost } from '../use-action.ts';
import { useLoad } from '../use-load.ts';
import { repairable, undoable } from './findings.ts';

interface Props {
  readonly audit: Audit;
  readonly onChange: () => void;
}

export function RepairActions({ audit, onChange }: Props): VNode {
  const { may } = useSession();
  const [open, setOpen] = useState<'repair' | 'undo'>();
  const close = (): void => setOpen(undefined);
  const removed = undoable(audit);
  return (
    <>
      {removed.length > 0 && may('berth:audits:undo') && <button onClick={() => setOpen('undo')}>Undo repair…</button>}
      {repairable(audit).length > 0 && may('berth:audits:repair') && (
        <button class="primary" onClick={() => setOpen('repair')}>
          Preview repair…
        </button>
      )}
      {open === 'repair' && !audit.repaired_at && <RepairDialog audit={audit} onChange={onChange} onClose={close} />}
      {open === 'undo' && <UndoDialog audit={audit} onChange={onChange} onClose={close} />}
    </>
  );
}

export function Guards({ guards }: Pick<Audit, 'guards'>): VNode | null {
  return guards.length === 0 ? null : (
    <Notice tone="warn">
      A repair would be stopped. <Text>{guards.map(({ detail }) => detail).join(' ')}</Text>
    </Notice>
  );
}

/** If the answer is lost, the audit itself says whether the work was done. */
async function stamping(
  client: BerthClient,
  before: Audit,
  stamp: 'repaired_at' | 'undone_at',
  work: Promise<unknown>,
): Promise<void> {
  try {
    await work;
  } catch (error) {
    const now = isAnswerLost(error) && (await client.getAudit(before.id).catch(() => undefined));
    if (!now || now[stamp] === before[stamp]) throw error;
  }
}

function RepairDialog({ audit, onChange, onClose }: Props & { onClose: () => void }): VNode {
  const { client } = useSession();
  const [findings] = useState(() => repairable(audit));
  const [isChecked, setChecked] = useState(false);
  const deletions = countRemovals(audit.findings);
  const repair = (): Promise<void> =>
    stamping(
      client,
      audit,
      'repaired_at',
      client.repairAudit(audit.id, { max_deletions: isChecked ? deletions : undefined }),
    ).finally(onChange);
  return (
    <ConfirmDialog
      title={`Repair audit ${audit.id}`}
      verb={`Repair ${count(findings.length, 'finding')}`}
      onConfirm={audit.guards.length === 0 || isChecked ? repair : undefined}
      onClose={onClose}
    >
      <p class="muted">A consumer that has changed since the audit is skipped. What is removed can be put back.</p>
      <Guards guards={audit.guards} />
      <Changes findings={findings} />
      {audit.guards.length > 0 && (
        <Tick checked={isChecked} onChange={setChecked}>
          I have checked the owners. Allow {count(deletions, 'deletion')}.
        </Tick>
      )}
    </ConfirmDialog>
  );
}

function UndoDialog({ audit, onChange, onClose }: Props & { onClose: () => void }): VNode {
  const { id } = audit;
  const { client } = useSession();
  const [force, setForce] = useState(false);
  const preview = useLoad(() => client.undoRepair(id, { force }, { dry_run: true }), [id, force]);
  const undo = (): Promise<void> =>
    stamping(client, audit, 'undone_at', client.undoRepair(id, { force })).finally(onChange);
  const lacksRoom = preview.data?.findings.some(({ code }) => code === 'no_room');
  return (
    <ConfirmDialog
      title={`Undo the repair of audit ${id}`}
      verb="Put back"
      onConfirm={preview.data && !preview.outdated ? undo : undefined}
      onClose={onClose}
    >
      <p class="muted">What the repair changed is put back, if it fits or leaves its host no fuller than before.</p>
      <Loaded from={preview}>
        {({ findings, breaches }) => (
          <>
            <Changes
              findings={findings.filter(({ outcome }) => outcome === 'would_restore' || outcome === 'not_restored')}
            />
            {breaches[0] && (
              <Notice tone="warn">
                It would leave {count(breaches.length, 'consumer')} in breach of a rule.{' '}
                <Text>{`${nameAmong(findings, breaches[0].consumer)}: ${breaches[0].detail}`}</Text>
              </Notice>
            )}
          </>
        )}
      </Loaded>
      {(force || lacksRoom) && (
        <Tick checked={force} onChange={setForce}>
          Restore past capacity too
        </Tick>
      )}
    </ConfirmDialog>
  );
}

function nameAmong(findings: readonly Finding[], uuid: string): string {
  return findings.find(({ consumer }) => consumer === uuid)?.consumer_name ?? shortUuid(uuid);
}

function verbOf({ action, outcome }: Finding): string {
  if (outcome === 'not_restored') return 'Cannot restore';
  return outcome === 'would_restore' ? (action === 'mend' ? 'Take back' : 'Restore') : words(action);
}

function Changes({ findings }: { findings: readonly Finding[] }): VNode {
  const [shown, more] = useFirstFew(findings, 20);
  return (
    <div class="panel scrolling" tabIndex={0}>
      <ul class="items">
        {shown.map((finding, index) => (
          <li key={index}>
            <b>{verbOf(finding)}</b>{' '}
            {finding.consumer && (
              <span class={finding.consumer_name ? undefined : 'uuid'} title={finding.consumer}>
                <Text>{finding.consumer_name ?? shortUuid(finding.consumer)}</Text>
              </span>
            )}{' '}
            {finding.provider_name && <Text>{`on ${finding.provider_name}`}</Text>}
            <p class="muted">
              {finding.reason ??
                (finding.allocations ? amounts(sumAmounts(Object.values(finding.allocations))) : finding.detail)}
            </p>
          </li>
        ))}
      </ul>
      {more}
    </div>
  );
}
