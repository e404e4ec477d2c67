// Labels from what tenants write on their guests. They must not pass for what Berth or a connector says.
import type { Labels } from '../api/schemas.ts';
import { LABEL_KEY, NAME_LABEL } from '../support/labels.ts';
import { compareText, excerpt, isStorable } from '../support/text.ts';

/** It leaves room for the connector's labels and for people's. */
const MAX_TENANT_LABELS = 40;
/** Keeps one tenant from making the view too large for all. */
const MAX_TENANT_BYTES = 4096;
const MAX_VALUE_CHARACTERS = 1024;
/** Labels are shown to every operator, and stay in the journal. */
const SECRET_KEY = /passw(or)?d|admin.?pass|secret|token|credential|(private|api|access).?key/i;

/** `reserved` are the connector's own keys; one that ends in / is a prefix. `skip` is never given a value. */
export function tenantLabels(
  entries: readonly (readonly [string, string])[],
  reserved: readonly string[],
  skip: (why: string) => void,
): Labels {
  const kept: (readonly [string, string])[] = [];
  let room = MAX_TENANT_BYTES;
  for (const entry of entries.toSorted(([a], [b]) => compareText(a, b))) {
    const bytes = Buffer.byteLength(entry.join(''));
    const fault =
      faultIn(entry, [NAME_LABEL, 'berth/', ...reserved]) ??
      ((kept.length === MAX_TENANT_LABELS || bytes > room) &&
        `only ${MAX_TENANT_LABELS} keys and ${MAX_TENANT_BYTES} bytes are taken`);
    if (fault) skip(`'${excerpt(entry[0])}' is not made a label, since ${fault}`);
    else {
      kept.push(entry);
      room -= bytes;
    }
  }
  return Object.fromEntries(kept);
}

function faultIn([key, value]: readonly [string, string], reserved: readonly string[]): string | undefined {
  const lower = key.toLowerCase();
  if (reserved.some((own) => (own.endsWith('/') ? lower.startsWith(own) : lower === own)))
    return 'that key is reserved';
  if (!LABEL_KEY.test(key)) return 'a key has up to 128 letters, digits and _ . / : -';
  if (SECRET_KEY.test(key)) return 'it may hold a secret';
  if (value.length > MAX_VALUE_CHARACTERS) return `its value has over ${MAX_VALUE_CHARACTERS} characters`;
  return /\p{Cc}/u.test(value) || !isStorable(value) ? 'its value is not one line of text' : undefined;
}
