// Loading, empty and failed.
import type { ComponentChildren, VNode } from 'preact';
import { Unconfirmed } from '../use-action.ts';
import type { Load } from '../use-load.ts';
import { Icon, type IconName } from './icons.tsx';

const NOTICE_ICONS = { info: 'info', good: 'check', warn: 'alert', bad: 'alert' } satisfies Record<string, IconName>;

export function Notice({ tone, children }: { tone: keyof typeof NOTICE_ICONS; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={NOTICE_ICONS[tone]} />
      <div>{children}</div>
    </div>
  );
}

export function Notes({ notes }: { notes: readonly string[] }): VNode {
  return (
    <>
      {notes.map((note) => (
        <Notice key={note} tone="info">
          {note}
        </Notice>
      ))}
    </>
  );
}

export function Failed({ error }: { error: Error | undefined }): VNode | null {
  return error ? <Notice tone={error instanceof Unconfirmed ? 'warn' : 'bad'}>{error.message}</Notice> : null;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <b>{title}</b>
      {children && <div class="muted">{children}</div>}
    </div>
  );
}

export function NoHostsYet(): VNode {
  return (
    <Empty title="This Berth has no hosts yet">
      <dl class="ways">
        <dt>Try a small demo fleet</dt>
        <dd>
          <code>berth demo</code>
        </dd>
        <dt>Declare your own in a file</dt>
        <dd>
          <code>berth apply fleet.yaml</code>
        </dd>
        <dt>Copy a running Placement</dt>
        <dd>
          <code>berth import --help</code>
        </dd>
      </dl>
    </Empty>
  );
}

/** Shows the data once it is there. After a failed refresh the last answer stays, dimmed, and the shell says why. */
export function Loaded<Data>({
  from,
  children,
}: {
  from: Load<Data>;
  children: (data: Data) => ComponentChildren;
}): VNode {
  const { data, error, outdated, readAt, reload } = from;
  return (
    <>
      {error && !readAt && (
        <Notice tone="bad">
          {error.message}{' '}
          <button class="link" onClick={reload}>
            Try again
          </button>
        </Notice>
      )}
      {data === undefined ? (
        !error && (
          <div class="loading" role="status">
            Loading…
          </div>
        )
      ) : (
        <div class={error ? 'loaded stale' : 'loaded'} aria-busy={outdated}>
          {children(data)}
        </div>
      )}
    </>
  );
}
