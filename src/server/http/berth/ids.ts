import type { Refusal } from '../../../core/ledger/refusal.ts';
import { excerpt } from '../../../support/text.ts';
import type { Call } from '../route.ts';

/** The number in a path's {id}. Anything else names nothing. */
export function idIn({ param }: Call, notFound: (id: string) => Refusal): number {
  if (!/^\d{1,15}$/.test(param('id'))) throw notFound(excerpt(param('id')));
  return Number(param('id'));
}
