// One page of a list, with where it is in the whole and the way to the others.
import type { ComponentChildren, VNode } from 'preact';
import { number } from '../format.ts';
import type { Pages } from '../use-pages.ts';
import { Empty, Loaded } from './states.tsx';

interface Props<Item, Shown> {
  readonly from: Pages<Item>;
  readonly whenNone: VNode;
  readonly children: (shown: Shown) => ComponentChildren;
}

export function Paged<Item>({ from, whenNone, children }: Props<Item, readonly Item[]>): VNode {
  return (
    <Loaded from={from}>
      {({ items, skipped }) => (
        <>
          {items.length > 0 ? children(items) : skipped > 0 ? <Empty title="Nothing is left on this page" /> : whenNone}
          <Pager {...from} />
        </>
      )}
    </Loaded>
  );
}

export function PagedList<Item>({ children, ...rest }: Props<Item, Item>): VNode {
  return <Paged {...rest}>{(items) => <ol class="items">{items.map(children)}</ol>}</Paged>;
}

function Pager({ data, back, forwards }: Pages<unknown>): VNode | null {
  const { items = [], skipped = 0, total } = data ?? {};
  if (!total && !back && !forwards) return null;
  const whole = total === undefined ? (forwards ? ', and there are more' : '') : ` of ${number(total)}`;
  return (
    <footer class="more">
      <span class="muted" role="status">
        {items.length > 0 && `${number(skipped + 1)}–${number(skipped + items.length)}${whole}`}
      </span>
      {(back || forwards) && (
        <div class="row">
          <button disabled={!back} onClick={back?.turn}>
            {back?.title ?? 'Previous'}
          </button>
          <button disabled={!forwards} onClick={forwards}>
            Next
          </button>
        </div>
      )}
    </footer>
  );
}
