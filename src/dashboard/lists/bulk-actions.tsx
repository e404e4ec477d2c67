// The buttons that act on chosen hosts or consumers. Each is there only if the token may use it.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hrefOf } from '../address.ts';
import { useSession } from '../session.ts';
import type { Target } from './bulk-change.ts';
import { BulkDialog, type Verb } from './bulk-dialog.tsx';

interface Props {
  readonly target: Target;
  readonly verbs: readonly Verb[];
  readonly onDone: (message: string) => void;
}

export function BulkActions({ target, verbs, onDone }: Props): VNode {
  const { may } = useSession();
  const [open, setOpen] = useState<Verb>();
  const allowed = verbs.filter((verb) => may('berth:labels') && (verb === 'Label' || may('berth:hosts:update')));
  // A drain takes a selector, which cannot say what a search matches.
  const canDrain = target.kind === 'hosts' && !target.search && may('berth:plans:create');
  return (
    <>
      {allowed.map((verb) => (
        <button key={verb} onClick={() => setOpen(verb)}>
          {verb}…
        </button>
      ))}
      {canDrain && (
        <a class="button" href={hrefOf('maintenance', { select: target.select })}>
          Drain…
        </a>
      )}
      {open && <BulkDialog verb={open} target={target} onDone={onDone} onClose={() => setOpen(undefined)} />}
    </>
  );
}
