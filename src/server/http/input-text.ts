import { Refusal } from '../../core/ledger/refusal.ts';
import { excerpt } from '../../support/text.ts';

export function unstorable(field: string): Refusal {
  return new Refusal(400, `Invalid text in ${excerpt(field)}: it must be well-formed UTF-8 without NUL characters.`);
}
