import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020.js';
import { Refusal } from '../../core/ledger/refusal.ts';
import { entryOf, isNonEmpty } from '../../support/collections.ts';
import { isTime } from '../../support/time.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import type { Operation, Schema } from '../../support/openapi.ts';
import { fieldRefusal } from './field-refusals.ts';
import type { Query } from './query.ts';
import { describeViolation, type Violations } from './violations.ts';

const OPTIONS = {
  verbose: true,
  // The linter checks the descriptions. Doing it here would add a tenth of a second to the first request.
  validateSchema: false,
  allowUnionTypes: true,
  formats: { uuid: (text: string) => canonicalUuid(text) !== undefined, 'date-time': isTime },
};
const SLICE_VALUES = 5000;
const bodies = new Ajv2020(OPTIONS);
// Enough digits are coerced to Infinity, and with strictNumbers Ajv would not compare that with a maximum.
const queries = new Ajv2020({ ...OPTIONS, coerceTypes: true, strictNumbers: false });

// Compiled on first use: there is a schema for each operation at each of forty versions.
const bodyValidators = new Map<Schema, ValidateFunction>();
const queryValidators = new Map<Operation, ValidateFunction>();

/** Refuses in Placement's words. */
export function checkJson(schema: Schema, value: unknown): void {
  const errors = errorsIn(schema, value);
  if (errors) throw new Refusal(400, `JSON does not validate: ${describeViolation(errors)}`);
}

/** Refuses in Berth's own words, with the path of the field. */
export function checkFields(schema: Schema, value: unknown): void {
  const errors = errorsIn(schema, value);
  if (errors) throw fieldRefusal(errors[0], value);
}

/** As checkFields, with a pause between slices of the body's large lists. */
export function* checkFieldsInSlices(schema: Schema, value: unknown): Generator<void, void> {
  const lists = Object.entries((schema.properties ?? {}) as Record<string, Schema>).flatMap(([key, own]) => {
    const items = (value as Record<string, unknown> | null)?.[key];
    // One past its limit stays whole, since that is found at once.
    if (!Array.isArray(items) || items.length > Number(own.maxItems ?? Infinity)) return [];
    const headEnd = items.length > 1 ? sliceEnd(items, 0) : items.length;
    return headEnd < items.length ? [{ key, own, items, headEnd }] : [];
  });
  const heads = Object.fromEntries(lists.map(({ key, items, headEnd }) => [key, items.slice(0, headEnd)]));
  checkFields(schema, lists.length > 0 ? { ...(value as object), ...heads } : value);
  for (const { key, own, items, headEnd } of lists) {
    for (let start = headEnd, end; start < items.length; start = end) {
      yield;
      end = sliceEnd(items, start);
      const [error] = errorsIn(own, items.slice(start, end)) ?? [];
      if (!error) continue;
      const instancePath = error.instancePath.replace(
        /^\/(\d+)/,
        (_, index: string) => `/${key}/${start + Number(index)}`,
      );
      throw fieldRefusal({ ...error, instancePath }, value);
    }
  }
}

function sliceEnd(items: readonly unknown[], start: number): number {
  let end = start;
  for (let values = 0; end < items.length && values < SLICE_VALUES; end++) values += valuesIn(items[end]);
  return end;
}

function valuesIn(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value).reduce((sum: number, each) => sum + valuesIn(each), 1);
}

function errorsIn(schema: Schema, value: unknown): Violations | undefined {
  const validate = entryOf(bodyValidators, schema, () => bodies.compile(schema));
  return violationsOf(validate, value);
}

function violationsOf(validate: ValidateFunction, value: unknown): Violations | undefined {
  const errors = validate(value) ? [] : (validate.errors ?? []);
  return isNonEmpty(errors) ? errors : undefined;
}

export function checkQuery(operation: Operation, query: Query): void {
  const validate = entryOf(queryValidators, operation, () => queries.compile(querySchema(operation)));
  const errors = violationsOf(validate, query.toObject());
  if (errors) {
    throw new Refusal(400, `Invalid query string parameters: ${describeViolation(errors, { repeatable: true })}`);
  }
}

/** One schema for the whole query, in which each parameter is a list, so that every repeat is checked. */
function querySchema({ parameters }: Operation): Schema {
  const inQuery = parameters.filter((parameter) => parameter.in === 'query');
  const exploded = inQuery.find(({ schema }) => schema.type === 'object');
  const named = inQuery.filter((parameter) => parameter !== exploded);
  const { properties = {}, patternProperties = {}, required = [] } = exploded?.schema ?? {};
  const asLists = (entries: (readonly [string, unknown])[]): Schema =>
    Object.fromEntries(entries.map(([key, items]) => [key, { type: 'array', items }]));
  return {
    type: 'object',
    additionalProperties: false,
    required: [...(required as string[]), ...named.filter((parameter) => parameter.required).map(({ name }) => name)],
    properties: asLists([
      ...Object.entries(properties as Schema),
      ...named.map(({ name, schema }) => [name, schema.items ?? schema] as const),
    ]),
    patternProperties: asLists(Object.entries(patternProperties as Schema)),
  };
}
