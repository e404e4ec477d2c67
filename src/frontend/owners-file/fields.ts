// One row of a table, or one item of a document, as an owner.
import type { Owner } from '../../api/schemas.ts';
import { groupBy } from '../../support/collections.ts';
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { consumerTypeFrom } from '../consumers.ts';
import { HOST_COLUMNS, ID_COLUMNS, isIdColumn, isNull, keyOf, STATE_COLUMNS } from './columns.ts';
import type { Row } from './rows.ts';
import { isDeleted, isInTransition } from './states.ts';

/** A field by its key. Undefined if it is absent or null. */
type Values = (key: string) => unknown;

/** The fields that name an owner anywhere in the file, so that a damaged one cannot hand the role to another. */
export function keysWithUuids(rows: readonly Row[]): Set<string> {
  const keys = new Set<string>();
  for (const { fields } of rows) {
    for (const [name, value] of fields) if (uuidOf(value) && isIdColumn(name)) keys.add(keyOf(name));
  }
  return keys;
}

/** Undefined for a row that is marked as deleted. */
export function ownerFrom({ place, fields }: Row, idKeys: ReadonlySet<string>, isNova: boolean): Owner | undefined {
  const byKey = groupBy(fields, ([name]) => keyOf(name));
  const valueOf: Values = (key) => {
    const [value, ...repeats] = byKey.get(key)?.map(([, each]) => (isNull(each) ? undefined : each)) ?? [];
    if (repeats.every((repeat) => JSON.stringify(repeat) === JSON.stringify(value))) return value;
    throw new Failure(`${place}: the column "${key}" appears twice, with different values.`);
  };
  const text = (...keys: string[]): string | undefined => {
    const key = keys.find((each) => valueOf(each) !== undefined);
    const value = key && valueOf(key);
    if (value !== undefined && typeof value !== 'string') throw new Failure(`${place}: ${key} must be text.`);
    return value?.trim();
  };
  const word = (key: string): string | undefined => {
    const value = valueOf(key);
    return typeof value === 'string' ? value.trim() : JSON.stringify(value);
  };
  const present = ID_COLUMNS.filter((key) => byKey.has(key));
  const uuid = uuidIn(place, valueOf, present, idKeys);
  if (isDeleted(place, word)) return undefined;
  const [host, type] = [text(...HOST_COLUMNS), text('consumer_type')];
  return {
    uuid,
    host,
    in_transition: isInTransition(place, word, host !== undefined, isNova) || undefined,
    project_id: text('project_id', 'project'),
    user_id: text('user_id', 'user'),
    consumer_type: type && consumerTypeFrom(type),
    resources: resourcesIn(place, valueOf('resources')),
  };
}

/** What would be wrong about the owner if the row's last field had been cut. */
export function partCutFrom({ fields }: Row): Owner['may_be_cut'] {
  const [name = '', value] = fields.at(-1) ?? [];
  const key = keyOf(name);
  if (key === 'resources') return 'resources';
  if (HOST_COLUMNS.includes(key)) return 'host';
  return value === '' && [...STATE_COLUMNS, 'in_transition'].includes(key) ? 'state' : undefined;
}

function uuidOf(value: unknown): string | undefined {
  return typeof value === 'string' ? canonicalUuid(value.trim()) : undefined;
}

function uuidIn(place: string, valueOf: Values, present: readonly string[], idKeys: ReadonlySet<string>): string {
  const keys = present.some((key) => idKeys.has(key)) ? present.filter((key) => idKeys.has(key)) : present;
  if (keys.length === 0) throw new Failure(`${place} has none of the fields ${ID_COLUMNS.join(', ')}.`);
  const uuids = keys.map((key) => {
    const uuid = uuidOf(valueOf(key));
    if (!uuid) throw new Failure(`${place}: ${excerpt(JSON.stringify(valueOf(key) ?? ''))} is not a UUID.`);
    return uuid;
  });
  const [first] = uuids;
  if (first && uuids.every((uuid) => uuid === first)) return first;
  throw new Failure(`${place}: more than one of the fields ${keys.join(', ')} could be the owner. Keep one.`);
}

/** {"VCPU": 2}, or as text "VCPU:2,MEMORY_MB:512", with = or spaces as well. */
function resourcesIn(place: string, value: unknown): Owner['resources'] {
  const pairs: unknown[][] =
    typeof value === 'string'
      ? value
          .split(/[\s,;]+/)
          .filter(Boolean)
          .map((item) => item.split(/[:=]/))
      : Object.entries(value ?? {});
  const amounts = pairs.map(([name, amount, ...surplus]) => {
    if (surplus.length === 0 && /^[A-Z]\w*$/i.test(String(name)) && /^\d+$/.test(String(amount)))
      return [String(name).toUpperCase(), Number(amount)] as const;
    throw new Failure(
      `${place}: resources must look like "VCPU:2 MEMORY_MB:512", not ${excerpt(JSON.stringify(value))}.`,
    );
  });
  const needed = amounts.filter(([, amount]) => amount > 0);
  return needed.length > 0 ? Object.fromEntries(needed) : undefined;
}
