// A view's whole state is in the URL's fragment, such as #/hosts?select=room%3Da, so any view can be shared.
import { useEffect, useState } from 'preact/hooks';
import { excerpt } from '../support/text.ts';

/** An empty or undefined value is left out of the URL. */
export type Params = Readonly<Record<string, string | undefined>>;

export interface Address {
  readonly section: string;
  /** The host, consumer, plan or audit within the section. */
  readonly item: string | undefined;
  readonly params: Params;
}

function currentAddress(): Address {
  const [, section = '', item, query] = /^#?\/?([^/?]*)\/?([^?]+)?\??(.*)$/s.exec(location.hash) ?? [];
  return { section, item: item && decoded(item), params: Object.fromEntries(new URLSearchParams(query)) };
}

/** A link that was cut short may end in half an escape. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function hrefOf(section: string, params: Params = {}, item?: string | number): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const path = item === undefined ? section : `${section}/${encodeURIComponent(item)}`;
  return `#/${path}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`;
}

export function itemHref(section: string, item: string | number): string {
  return hrefOf(section, {}, item);
}

/** The number of a plan or an audit, from an address that anybody may have typed. */
export function numberIn(item: string, noun: 'plan' | 'audit'): number {
  if (/^[1-9]\d{0,14}$/.test(item)) return Number(item);
  throw new Error(`There is no ${noun} '${excerpt(item)}'. The address must end in its number.`);
}

export function goTo(href: string): void {
  location.hash = href;
}

export function changeParams(changes: Params): void {
  const { section, item, params } = currentAddress();
  goTo(hrefOf(section, { ...params, ...changes }, item));
}

export function useAddress(): Address {
  const [address, setAddress] = useState(currentAddress);
  useEffect(() => {
    const follow = (): void => setAddress(currentAddress());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return address;
}
