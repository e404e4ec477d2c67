// Ajv's errors on Berth's own routes, worded for someone who wrote the body by hand.
import type { ErrorObject } from 'ajv';
import { badField, Refusal } from '../../core/ledger/refusal.ts';
import type { FieldPath } from '../../support/field-path.ts';
import { nearest } from '../../support/nearest-word.ts';
import type { Schema } from '../../support/openapi.ts';
import { keysIn, literal, phraseFor } from './violations.ts';

const TYPES: Readonly<Record<string, string>> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of keys to values',
  null: 'null',
};

const PHRASES: Record<string, (error: ErrorObject) => string | undefined> = {
  type: ({ schema, data }) => {
    const types = [schema as string | string[]].flat().map((type) => TYPES[type]);
    return `it must be ${types.join(', or ')}, not ${literal(data)}`;
  },
  enum: ({ schema, data }) => `${literal(data)} is not one of ${(schema as string[]).join(', ')}`,
  pattern: ({ parentSchema, data }) => parentSchema?.title && `${literal(data)} is not ${parentSchema.title as string}`,
  format: ({ schema, data }) =>
    `${literal(data)} is not ${schema === 'uuid' ? 'a UUID' : 'a time such as 2026-01-31T12:00:00Z'}`,
  minLength: emptiness,
  minItems: emptiness,
  minProperties: emptiness,
  maxItems: ({ schema, data }) => `it has ${(data as unknown[]).length} items, and the limit is ${literal(schema)}`,
  maxProperties: ({ schema, data }) =>
    `it has ${Object.keys(data as object).length} keys, and the limit is ${literal(schema)}`,
};

export function fieldRefusal(error: ErrorObject, body: unknown): Refusal {
  const { keyword, params, parentSchema = {}, propertyName, data } = error;
  const path = pathTo(error.instancePath, body);
  if (keyword === 'additionalProperties') return unknownKey(path, params.additionalProperty as string, parentSchema);
  if (keyword === 'required') {
    const missing = params.missingProperty as string;
    const known = fieldsOf(parentSchema);
    const slip = nearest(
      missing,
      Object.keys(data as object).filter((key) => !known.includes(key)),
    );
    return slip === undefined ? badField([...path, missing], 'it is required.') : unknownKey(path, slip, parentSchema);
  }
  const problem = `${PHRASES[keyword]?.(error) ?? phraseFor(error)}.`;
  const field = propertyName === undefined ? path : [...path, propertyName];
  return field.length > 0 ? badField(field, problem) : new Refusal(400, `The body: ${problem}`, undefined, { field });
}

function unknownKey(path: FieldPath, key: string, schema: Schema): Refusal {
  const patterns = Object.keys((schema.patternProperties as Schema | undefined) ?? {});
  const known = fieldsOf(schema);
  const guess = nearest(key, [...known, ...patterns.flatMap((pattern) => /^\^([a-z_]+)/.exec(pattern)?.[1] ?? [])]);
  const choices = [...known, ...patterns.map((pattern) => `keys that match ${pattern}`)];
  const advice = guess === undefined ? `Here there can be ${choices.join(', ')}.` : `Did you mean ${guess}?`;
  return badField([...path, key], `there is no such field. ${advice}`);
}

function fieldsOf({ properties = {} }: Schema): string[] {
  return Object.keys(properties as Schema);
}

function emptiness({ schema }: ErrorObject): string | undefined {
  return schema === 1 ? 'it cannot be empty' : undefined;
}

/** A pointer does not tell an index from a key such as "0". The body does. */
function pathTo(pointer: string, body: unknown): FieldPath {
  let node = body;
  return keysIn(pointer).map((key) => {
    const step = Array.isArray(node) ? Number(key) : key;
    node = (node as Record<string, unknown>)[key];
    return step;
  });
}
