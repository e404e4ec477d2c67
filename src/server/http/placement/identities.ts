// UUIDs from paths and bodies. Past this point each has one spelling.
import type { TreeProvider } from '../../../core/fleet/tree.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { providerNotFound } from '../../../core/ledger/refusals.ts';
import { excerpt } from '../../../support/text.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { getProvider } from '../../operations/providers/lookups.ts';
import type { Call } from '../route.ts';

export function providerUuid(call: Call, notFound: (uuid: string) => Refusal = providerNotFound): string {
  const uuid = canonicalUuid(call.param('uuid'));
  if (!uuid) throw notFound(call.param('uuid'));
  return uuid;
}

export function providerInPath(call: Call): Promise<TreeProvider> {
  return getProvider(call.service, providerUuid(call));
}

/** The body of a write to the provider in the path. A missing provider outranks a bad body. */
export async function providerBody<Body>(call: Call): Promise<Body> {
  try {
    return call.body<Body>();
  } catch (error) {
    await providerInPath(call);
    throw error;
  }
}

/** Refuses two spellings of one UUID, since keeping either would silently lose the other's value. */
export function byUuid<Value>(entries: Iterable<readonly [string, Value]>, field: string): [string, Value][] {
  const values = new Map<string, Value>();
  for (const [text, value] of entries) {
    const uuid = canonicalUuid(text);
    if (!uuid) throw new Refusal(400, `JSON does not validate: '${excerpt(text)}' is not a 'uuid'. In ${field}.`);
    if (values.has(uuid)) throw new Refusal(400, `JSON does not validate: ${field} has non-unique elements: ${uuid}.`);
    values.set(uuid, value);
  }
  return [...values];
}
