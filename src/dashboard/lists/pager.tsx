import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { changeParams, type Params } from '../address.ts';
import { number } from '../format.ts';

export const PAGE_ROWS = 50;
export const FIRST_PAGE: Params = { marker: undefined, page: undefined };

interface Props {
  readonly params: Params;
  readonly shown: number;
  readonly total: number;
  readonly next: string | null;
  readonly disabled: boolean;
}

/** The API pages only forwards, so the way back is remembered. A shared link to a later page has none. */
export function Pager({ params, shown, total, next, disabled }: Props): VNode {
  const cameFrom = useRef(new Map<string | undefined, string | undefined>()).current;
  const page = params.marker ? Number(params.page) || 2 : 1;
  const skipped = (page - 1) * PAGE_ROWS;
  const turnTo = (to: number, marker: string | undefined): void => {
    if (disabled) return;
    changeParams(marker ? { marker, page: String(to) } : FIRST_PAGE);
    scrollTo(0, 0);
  };
  const forwards = (): void => {
    if (!next) return;
    if (!disabled) cameFrom.set(next, params.marker);
    turnTo(page + 1, next);
  };
  return (
    <footer class="more">
      <span class="muted" role="status">
        {shown > 0 && `${number(skipped + 1)}–${number(skipped + shown)} of `}
        {number(total)}
      </span>
      {(page > 1 || next) && (
        <div class="row">
          <button disabled={page === 1} onClick={() => turnTo(page - 1, cameFrom.get(params.marker))}>
            {page > 2 && !cameFrom.has(params.marker) ? 'First' : 'Previous'}
          </button>
          <button disabled={!next} onClick={forwards}>
            Next
          </button>
        </div>
      )}
    </footer>
  );
}
