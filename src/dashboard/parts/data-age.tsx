import type { VNode } from 'preact';
import { useReports } from '../freshness.ts';
import { Notice } from './states.tsx';
import { Time } from './text.tsx';

/** When the oldest data on the page was read, and a warning that stays in sight while any of it cannot be read again. */
export function DataAge(): VNode {
  const reports = useReports();
  const failed = reports.filter(({ error }) => error);
  const { readAt, error } = failed[0] ?? reports[0] ?? {};
  if (!readAt || !error) return <small class="data-age">{readAt && `Updated ${readAt.toLocaleTimeString()}`}</small>;
  return (
    <div class="stale-warning">
      <Notice tone="bad">
        <b>Cannot refresh.</b> {error.message} This is how it stood at {readAt.toLocaleTimeString()},{' '}
        <Time at={readAt.toISOString()} />.{' '}
        <button class="link" onClick={() => failed.forEach(({ reload }) => reload())}>
          Try again
        </button>
      </Notice>
    </div>
  );
}
