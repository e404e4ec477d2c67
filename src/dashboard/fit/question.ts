// From the form's fields to a request. What is wrong with the query as a whole is for the server to say.
import type { Labels } from '../../api/schemas.ts';
import type { Params } from '../address.ts';
import { classTitle, MIB_PER_UNIT, SIZE_UNITS } from '../format.ts';

const MAX_COUNT = 1000;
/** As for `berth place`. */
export const DEFAULT_PROJECT = 'default';

/** The classes with a field of their own. A bare number there is in `unit`. */
export const AMOUNT_FIELDS = [
  { name: 'vcpu', resourceClass: 'VCPU', example: 'e.g. 4', unit: '' },
  { name: 'memory', resourceClass: 'MEMORY_MB', example: 'e.g. 64 GiB', unit: 'GiB' },
  { name: 'disk', resourceClass: 'DISK_GB', example: 'e.g. 200 GiB', unit: 'GiB' },
] as const;

export interface Question {
  /** For /allocation_candidates. */
  readonly query: string;
  readonly count: number;
  readonly project: string;
  readonly labels: Labels;
}

export function isAsked(params: Params): boolean {
  return [...AMOUNT_FIELDS.map(({ name }) => name), 'resources', 'traits', 'query'].some((name) => params[name]);
}

export function questionIn(params: Params): Question {
  const count = Number(params.count || 1);
  if (!Number.isInteger(count) || count < 1 || count > MAX_COUNT)
    throw new Error(`“How many” takes a whole number from 1 to ${MAX_COUNT}.`);
  return { query: queryIn(params), count, project: params.project || DEFAULT_PROJECT, labels: labelsIn(params) };
}

/** "pgpu=1, MEMORY_MB: 2 GiB" as pairs of a class and the text of its amount. */
export function otherResourcesIn({ resources = '' }: Params): [string, string][] {
  const items = resources
    .replace(/\s*[=:]\s*/g, '=')
    .split(/\s*,\s*|\s+(?=\w+=)/)
    .filter(Boolean);
  return items.map((item) => {
    const [name = '', ...amount] = item.split('=');
    return [name.toUpperCase(), amount.join('=')];
  });
}

function queryIn(params: Params): string {
  const { traits = '', query = '' } = params;
  const joined = new URLSearchParams(query.slice(query.indexOf('?') + 1));
  const amounts = [
    ...AMOUNT_FIELDS.flatMap(({ name, resourceClass, unit }) =>
      params[name] ? amountOf(resourceClass, params[name], unit) : [],
    ),
    ...otherResourcesIn(params).map(([resourceClass, text]) => amountOf(resourceClass, text, '')),
  ];
  // Of repeated resources parameters only the last would count.
  if (amounts.length > 0) joined.set('resources', [...joined.getAll('resources'), ...amounts].join(','));
  if (traits)
    joined.append(
      'required',
      traits
        .toUpperCase()
        .split(/[\s,]+/)
        .filter(Boolean)
        .join(','),
    );
  joined.delete('limit');
  return joined.toString();
}

/** "MEMORY_MB:65536". G, GB and GiB are the same, as they are in the classes' names. A part of a unit is rounded up. */
function amountOf(resourceClass: string, text: string, bareUnit: string): string {
  const [, digits, letter = bareUnit[0]] = /^(\d*\.?\d+)\s*(?:([mgtp])(?:i?b)?)?$/i.exec(text) ?? [];
  const size = SIZE_UNITS.find(({ unit }) => unit[0] === letter?.toUpperCase());
  const scale = MIB_PER_UNIT.get(resourceClass);
  const amount = size ? Math.ceil((Number(digits) * size.mib) / (scale ?? NaN)) : Number(digits);
  if (Number.isSafeInteger(amount) && amount > 0) return `${resourceClass}:${amount}`;
  throw new Error(
    `${classTitle(resourceClass)} takes ${scale ? 'a size such as 64 GiB' : 'a whole number above 0'}, not “${text}”.`,
  );
}

function labelsIn({ labels = '' }: Params): Labels {
  const pairs = labels
    .split(/\s*,\s*|\s+(?=[^\s=]+=)/)
    .filter(Boolean)
    .map((item) => {
      const [, key, value] = /^([^=]+?)\s*=\s*(.*)$/.exec(item) ?? [];
      if (key === undefined || value === undefined)
        throw new Error(`A label is key=value, such as app=db, not “${item}”.`);
      return [key, value] as const;
    });
  return Object.fromEntries(pairs);
}
