// One row of CSV, or one item of JSON, as an owner.
import type { Owner } from '../audit/request.ts';
import { Failure } from '../model/failure.ts';
import { excerpt } from '../model/text.ts';
import { canonicalUuid } from '../model/uuid.ts';
import { consumerTypeFrom } from '../model/consumer.ts';

export interface Row {
  /** "line 7" or "item 3". */
  readonly place: string;
  readonly fields: Readonly<Record<string, unknown>>;
}

export const ID_COLUMNS = [
  'uuid',
  'id',
  'consumer',
  'consumer_uuid',
  'consumer_id',
  'instance_uuid',
  'instance_id',
  'server_uuid',
  'server_id',
];
const HOST_COLUMNS = ['host', 'hypervisor_hostname', 'hypervisor', 'node'];
const EXPORT_COLUMNS = ['task_state', 'power_state', 'networks', 'image_name', 'flavor_name', 'flavor_id'];
/** A server in any other state may be between hosts, or on none. */
const SETTLED_STATUSES = ['ACTIVE', 'SHUTOFF', 'PAUSED', 'SUSPENDED', 'RESCUE', 'SHELVED', 'ERROR'];

export const keyOf = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');

export function isIdColumn(name: string): boolean {
  return ID_COLUMNS.includes(keyOf(name));
}

export function hasExportColumns(columns: readonly string[]): boolean {
  const keys = columns.map(keyOf);
  return (
    keys.includes('id') &&
    (EXPORT_COLUMNS.some((key) => keys.includes(key)) || ['ID', 'Status'].every((name) => columns.includes(name)))
  );
}

/** The fields that name an owner anywhere in the file, so that a damaged one cannot hand the role to another. */
export function keysWithUuids(rows: readonly Row[]): Set<string> {
  const keys = new Set<string>();
  for (const { fields } of rows) {
    for (const [name, value] of Object.entries(fields)) if (isIdColumn(name) && uuidOf(value)) keys.add(keyOf(name));
  }
  return keys;
}

export function ownerFrom({ place, fields }: Row, idKeys: ReadonlySet<string>, isExport: boolean): Owner {
  const values = new Map(Object.entries(fields).map(([name, value]) => [keyOf(name), value]));
  const text = (...keys: string[]): string | undefined => {
    const [key, value] =
      keys.map((each) => [each, values.get(each) ?? ''] as const).find(([, given]) => given !== '') ?? [];
    if (value !== undefined && typeof value !== 'string') throw new Failure(`${place}: ${key} must be text.`);
    return value === 'None' ? undefined : value?.trim();
  };
  const [host, status] = [text(...HOST_COLUMNS), isExport ? text('status')?.toUpperCase() : undefined];
  const type = text('consumer_type');
  const betweenHosts =
    isExport &&
    (text('task_state') !== undefined ||
      !SETTLED_STATUSES.includes(status ?? 'ACTIVE') ||
      (status === 'ERROR' && !host));
  return {
    uuid: uuidIn(place, values, idKeys),
    host,
    in_transition: betweenHosts || flagIn(place, values.get('in_transition')) || undefined,
    project_id: text('project_id', 'project'),
    user_id: text('user_id', 'user'),
    consumer_type: type && consumerTypeFrom(type),
    resources: resourcesIn(place, values.get('resources')),
  };
}

function uuidOf(value: unknown): string | undefined {
  return typeof value === 'string' ? canonicalUuid(value.trim()) : undefined;
}

function uuidIn(place: string, values: ReadonlyMap<string, unknown>, idKeys: ReadonlySet<string>): string {
  const present = ID_COLUMNS.filter((key) => values.has(key));
  const keys = present.some((key) => idKeys.has(key)) ? present.filter((key) => idKeys.has(key)) : present;
  if (keys.length === 0) throw new Failure(`${place} has none of the fields ${ID_COLUMNS.join(', ')}.`);
  const uuids = keys.map((key) => {
    const uuid = uuidOf(values.get(key));
    if (!uuid) throw new Failure(`${place}: ${excerpt(JSON.stringify(values.get(key)))} is not a UUID.`);
    return uuid;
  });
  if (uuids.every((uuid) => uuid === uuids[0])) return uuids[0]!;
  throw new Failure(`${place}: more than one of the fields ${keys.join(', ')} could be the owner. Keep one.`);
}

function flagIn(place: string, value: unknown): boolean {
  const word = (typeof value === 'string' ? value : JSON.stringify(value ?? false)).toLowerCase();
  if (/^(true|yes|1|false|no|0|)$/.test(word)) return /^(true|yes|1)$/.test(word);
  throw new Failure(`${place}: in_transition must be true or false.`);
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
