// A repair and its undo, each after a preview of what it does.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Audit, KeptFinding } from '../../audit/findings.ts';
import { ApiError } from '../../client/transport.ts';
import { allocationsOf, amountsOf } from '../../model/consumer.ts';
import { amounts, count, shortUuid, words } from '../format.ts';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { Tick } from '../parts/form.tsx';
import { useFirstFew } from '../parts/table.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { repairable, undoable } from './findings.ts';

interface Props {
  readonly audit: Audit;
  readonly onChange: () => void;
}

export function RepairActions({ audit, onChange }: Props): VNode {
  const { client, may } = useSession();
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
      {open === 'repair' && <RepairDialog audit={audit} onChange={onChange} onClose={close} />}
      {open === 'undo' && (
        <ConfirmDialog
          title={`Undo the repair of audit ${audit.id}`}
          verb="Put back"
          onConfirm={() => client.undo(audit.id).then(onChange)}
          onClose={close}
        >
          <p class="muted">What the repair removed is claimed again, if it still fits.</p>
          <Changes findings={removed} verb="Restore" />
        </ConfirmDialog>
      )}
    </>
  );
}

function RepairDialog({ audit, onChange, onClose }: Props & { onClose: () => void }): VNode {
  const { client } = useSession();
  const [findings] = useState(() => repairable(audit));
  const deletions = audit.findings.filter(({ action }) => action === 'delete' || action === 'trim').length;
  // The cap can be lifted only after it has stopped the repair once.
  const [cap, setCap] = useState<'unmet' | 'met' | 'lifted'>('unmet');
  const repair = async (): Promise<void> => {
    try {
      await client.repair(audit.id, cap === 'lifted' ? deletions : undefined);
    } catch (error) {
      if (error instanceof ApiError && error.code === 'berth.repair_stopped') setCap('met');
      throw error;
    }
    onChange();
  };
  return (
    <ConfirmDialog
      title={`Repair audit ${audit.id}`}
      verb={`Repair ${count(findings.length, 'finding')}`}
      onConfirm={repair}
      onClose={onClose}
    >
      <p class="muted">A consumer that has changed since the audit is skipped. What is removed can be put back.</p>
      <Changes findings={findings} />
      {cap !== 'unmet' && (
        <Tick checked={cap === 'lifted'} onChange={(on) => setCap(on ? 'lifted' : 'met')}>
          I have checked the owners. Allow {count(deletions, 'deletion')}.
        </Tick>
      )}
    </ConfirmDialog>
  );
}

function Changes({ findings, verb }: { findings: readonly KeptFinding[]; verb?: string }): VNode {
  const [shown, more] = useFirstFew(findings, 20);
  return (
    <div class="panel scrolling" tabIndex={0}>
      <ul class="items">
        {shown.map(({ action, consumer, provider_name, allocations, detail }, index) => (
          <li key={index}>
            <b>{verb ?? words(action)}</b>{' '}
            {consumer && (
              <span class="uuid" title={consumer}>
                {shortUuid(consumer)}
              </span>
            )}{' '}
            {provider_name && <Text>{`on ${provider_name}`}</Text>}
            <p class="muted">{allocations ? amounts(amountsOf(allocationsOf(allocations))) : detail}</p>
          </li>
        ))}
      </ul>
      {more}
    </div>
  );
}
