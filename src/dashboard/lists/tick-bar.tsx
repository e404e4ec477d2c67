// What is ticked, and what can be done with it. It comes before the rows, so that Tab reaches it first.
import type { VNode } from 'preact';
import { number } from '../format.ts';
import { BulkActions } from './bulk-actions.tsx';
import { targetOf, type Filter, type Selectable } from './bulk-change.ts';
import type { Ticks } from './use-ticks.ts';

interface Props {
  readonly kind: Selectable;
  readonly filter: Filter;
  readonly ticks: Ticks;
  readonly total: number;
  readonly isOutdated: boolean;
  readonly onDone: (message: string) => void;
}

export function TickBar({ kind, filter, ticks, total, isOutdated, onDone }: Props): VNode {
  const { all, exceptions } = ticks;
  const size = all ? Math.max(0, total - exceptions.length) : exceptions.length;
  return (
    <div class={size > 0 ? 'tick-bar in-use' : 'tick-bar'} role="group" aria-label="Ticked rows">
      <div class="row">
        {size > 0 && <b>{all && size === total ? `All ${number(total)} that match` : `${number(size)} ticked`}</b>}
        {size < total && (
          <button class="link" disabled={isOutdated} onClick={ticks.tickAll}>
            Tick all {number(total)} that match
          </button>
        )}
        {size > 0 && (
          <button class="link" onClick={ticks.clear}>
            Clear
          </button>
        )}
      </div>
      {size > 0 && (
        <div class="row actions">
          <BulkActions
            target={all ? { kind, size, filter, except: exceptions } : targetOf(kind, exceptions)}
            verbs={kind === 'hosts' ? ['Label', 'Cordon', 'Uncordon'] : ['Label']}
            onDone={onDone}
          />
        </div>
      )}
    </div>
  );
}

/** Enter on a row's box goes to the first action, which from a late row is a hundred presses of Tab away. */
export function jumpToActions(event: KeyboardEvent): void {
  const { key, target } = event;
  if (key !== 'Enter' || !(target instanceof Element) || !target.matches('.ticks input')) return;
  // Or the same press would go on to push the button.
  event.preventDefault();
  document.querySelector<HTMLElement>('.tick-bar .actions > *')?.focus();
}
