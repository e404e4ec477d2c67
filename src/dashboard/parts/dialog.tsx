// The last look before a change. The browser's own dialog keeps the focus inside, and closes on Escape.
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../use-action.ts';
import { Failed } from './states.tsx';

interface Props {
  readonly title: string;
  /** The words on the button that makes the change. */
  readonly verb: string;
  /** Undefined while there is nothing to confirm. */
  readonly onConfirm: (() => Promise<void>) | undefined;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

export function ConfirmDialog({ title, verb, onConfirm, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const { busy, error, run } = useAction();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose} onCancel={(event) => busy && event.preventDefault()}>
      <div class="stack">
        <h2>{title}</h2>
        {children}
        <Failed error={error} />
        <div class="row end">
          <button disabled={busy} onClick={close}>
            Close
          </button>
          <button
            class="primary"
            disabled={!onConfirm}
            aria-busy={busy}
            onClick={onConfirm && (() => run(() => onConfirm().then(close)))}
          >
            {verb}
          </button>
        </div>
      </div>
    </dialog>
  );
}
