// A list that the server gives a page at a time. `Paged` in parts/paged.tsx shows it.
import { useRef, useState } from 'preact/hooks';
import { changeParams, type Params } from './address.ts';
import { useLiveLoad, type Load } from './use-load.ts';

export const FIRST_PAGE: Params = { marker: undefined, page: undefined };

export interface PageOf<Item> {
  readonly items: readonly Item[];
  readonly next: string | null;
  readonly total?: number | undefined;
}

export interface Pages<Item> extends Load<PageOf<Item> & { readonly skipped: number }> {
  /** The API pages only forwards, so the way back is remembered. A shared link to a later page has only `First`. */
  readonly back: { readonly title: 'Previous' | 'First'; readonly turn: () => void } | undefined;
  readonly forwards: (() => void) | undefined;
}

interface Options {
  readonly limit: number;
  /** The address's, to keep the page there. Only one list of a view can. */
  readonly params?: Params;
}

/** It refreshes the page that is shown. A change of `inputs` starts again at the first, unless the address says. */
export function usePages<Item>(
  read: (page: { limit: number; marker: string | undefined }) => Promise<PageOf<Item>>,
  inputs: readonly unknown[],
  { limit, params }: Options,
): Pages<Item> {
  const question = JSON.stringify(inputs);
  const [kept, keep] = useState({ question, place: FIRST_PAGE });
  const { marker, page: given } = params ?? (kept.question === question ? kept.place : FIRST_PAGE);
  const page = marker ? Math.max(2, Math.trunc(Number(given)) || 2) : 1;
  const load = useLiveLoad(
    async () => ({ ...(await read({ limit, marker })), skipped: (page - 1) * limit }),
    [question, marker],
  );
  const cameFrom = useRef(new Map<string | undefined, string | undefined>()).current;
  const turnTo = (to: number, at: string | undefined): void => {
    const place = at ? { marker: at, page: String(to) } : FIRST_PAGE;
    if (!params) return keep({ question, place });
    changeParams(place);
    scrollTo(0, 0);
  };
  const next = load.data?.next;
  const forwards = (): void => {
    // The marker of an outdated page leads somewhere else.
    if (!next || load.outdated) return;
    cameFrom.set(next, marker);
    turnTo(page + 1, next);
  };
  const title = page > 2 && !cameFrom.has(marker) ? 'First' : 'Previous';
  return {
    ...load,
    back: page > 1 ? { title, turn: () => turnTo(page - 1, cameFrom.get(marker)) } : undefined,
    forwards: next ? forwards : undefined,
  };
}
