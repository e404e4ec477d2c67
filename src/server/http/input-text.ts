import { Refusal } from '../../core/ledger/refusal.ts';
import { excerpt } from '../../support/text.ts';

/** PostgreSQL can store neither a NUL nor half of a surrogate pair. */
export function isStorable(text: string): boolean {
  return !text.includes('\0') && text.isWellFormed();
}

export function unstorable(field: string): Refusal {
  return new Refusal(400, `Invalid text in ${excerpt(field)}: it must be well-formed UTF-8 without NUL characters.`);
}
