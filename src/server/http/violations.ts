// Ajv's errors in the words that Placement uses, since clients and their tests match on them.
import type { ErrorObject } from 'ajv';
import type { NonEmpty } from '../../support/collections.ts';
import { excerpt } from '../../support/text.ts';

const SHOWN_VALUES = 200;

const PHRASES: Record<string, (value: string, error: ErrorObject) => string> = {
  required: (_, { params }) => `'${params.missingProperty}' is a required property`,
  dependentRequired: (_, { params }) => `'${params.missingProperty}' is required with '${params.property}'`,
  type: (value, { schema }) => `${value} is not of type ${[schema].flat().map(literal).join(', ')}`,
  enum: (value, { schema }) => `${value} is not one of [${(schema as unknown[]).map(literal).join(', ')}]`,
  format: (value, { schema }) => `${value} is not a ${literal(schema)}`,
  pattern: (value, { schema }) => `${value} does not match ${literal(schema)}`,
  minimum: (value, { schema }) => `${value} is less than the minimum of ${literal(schema)}`,
  maximum: (value, { schema }) => `${value} is greater than the maximum of ${literal(schema)}`,
  minLength: (value) => `${value} is too short`,
  maxLength: (value, { schema }) => `${value} is too long (at most ${literal(schema)} characters)`,
  minItems: (value) => `${value} is too short`,
  maxItems: (value, { schema }) => `${value} is too long (at most ${literal(schema)} items)`,
  maxProperties: (value, { schema }) => `${value} has too many properties (at most ${literal(schema)})`,
  minProperties: (value) => `${value} does not have enough properties`,
  uniqueItems: (value) => `${value} has non-unique elements`,
  additionalProperties: (_, { params, parentSchema }) => {
    const name = literal(params.additionalProperty);
    const patterns = Object.keys((parentSchema?.patternProperties as object | undefined) ?? {});
    return patterns.length > 0
      ? `${name} does not match any of the regexes: ${patterns.map(literal).join(', ')}`
      : `Additional properties are not allowed (${name} was unexpected)`;
  },
};

export type Violations = Readonly<NonEmpty<ErrorObject>>;

/** `repeatable` says that each field was wrapped in a list for the check, which the message leaves out. */
export function describeViolation(errors: Violations, { repeatable = false } = {}): string {
  const error = errors[0];
  const inSchema = steps(decodeURIComponent(error.schemaPath))
    .slice(0, -1)
    .slice(0, repeatable ? 2 : undefined);
  const inInstance = steps(error.instancePath).slice(0, repeatable ? 1 : undefined);
  const field = inInstance.length > 0 ? ` On instance${inInstance.join('')}.` : '';
  return `${phraseFor(error)}. Failed validating '${error.keyword}' in schema${inSchema.join('')}.${field}`;
}

export function phraseFor(error: ErrorObject): string {
  const value = literal(error.data);
  return PHRASES[error.keyword]?.(value, error) ?? `${value} ${error.message}`;
}

export function keysIn(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function steps(pointer: string): string[] {
  return keysIn(pointer).map((key) => `[${literal(key)}]`);
}

export function literal(value: unknown): string {
  if (typeof value === 'string') return `'${excerpt(value)}'`;
  return typeof value === 'number' ? String(value) : excerpt(JSON.stringify(value, firstValues()));
}

/** A replacer that leaves out what an excerpt would cut off anyway, since a body may have millions of values. */
function firstValues(): (key: string, value: unknown) => unknown {
  let left = SHOWN_VALUES;
  return (_, value) => {
    if (left-- <= 0) return null;
    if (typeof value !== 'object' || value === null) return value;
    return Array.isArray(value)
      ? value.slice(0, SHOWN_VALUES)
      : Object.fromEntries(
          Object.keys(value)
            .slice(0, SHOWN_VALUES)
            .map((key) => [key, (value as Record<string, unknown>)[key]]),
        );
  };
}
