// The buttons that act on chosen hosts or consumers. Each is there only if the token may use it.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hrefOf } from '../address.ts';
import { useSession } from '../session.ts';
import { selectorFor, type Target } from './bulk-change.ts';
import { BulkDialog, type Verb } from './bulk-dialog.tsx';

interface Props {
  readonly target: Target;
  readonly verbs: readonly Verb[];
  readonly onDone: (message: string) => void;
}

export function BulkActions({ target, verbs, onDone }: Props): VNode {
  const { may } = useSession();
  // The list goes on refreshing behind the dialog, whose figures must stay.
  const [open, setOpen] = useState<{ verb: Verb; target: Target }>();
  const allowed = verbs.filter((verb) => may('berth:labels') && (verb === 'Label' || may('berth:hosts:update')));
  const select = target.kind === 'hosts' && may('berth:plans:create') && selectorFor(target);
  return (
    <>
      {allowed.map((verb) => (
        <button key={verb} onClick={() => setOpen({ verb, target })}>
          {verb}…
        </button>
      ))}
      {select && (
        <a class="button" href={hrefOf('maintenance', { select })}>
          Drain…
        </a>
      )}
      {open && <BulkDialog {...open} onDone={onDone} onClose={() => setOpen(undefined)} />}
    </>
  );
}
