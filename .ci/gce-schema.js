// Holds what the connector sent, and what the stand-in answered, to Google's discovery document.
// Usage: gce-schema.js SCHEMA_FILE TRAFFIC_FILE
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';

const [schemaFile, trafficFile] = process.argv.slice(2);
const { baseUrl, methods, schemas } = JSON.parse(readFileSync(schemaFile, 'utf8'));
const FORMATS = { int64: '-?\\d+', uint64: '\\d+', uint32: '\\d+' };

/** A discovery document's objects are closed and its patterns anchored, though it does not say so. */
function strict(
  { $ref, type, enum: values, pattern, format, items, properties, additionalProperties, readOnly },
  side,
) {
  if (readOnly && side === 'request') return false;
  if ($ref) return { $ref: `${side}#/$defs/${$ref}` };
  const form = pattern ?? (type === 'string' ? FORMATS[format] : undefined);
  return {
    ...(type !== 'any' && { type }),
    ...(values && { enum: values }),
    ...(form && { pattern: `^(?:${form})$` }),
    ...(items && { items: strict(items, side) }),
    ...(properties && { properties: allStrict(properties, side) }),
    ...(type === 'object' && {
      additionalProperties: additionalProperties ? strict(additionalProperties, side) : false,
    }),
  };
}

const allStrict = (named, side) =>
  Object.fromEntries(Object.entries(named).map(([name, each]) => [name, strict(each, side)]));

const ajv = new Ajv({ unicodeRegExp: false, strictTypes: false });
const coercing = new Ajv({ unicodeRegExp: false, coerceTypes: true });
for (const side of ['request', 'answer']) ajv.addSchema({ $defs: allStrict(schemas, side) }, side);

const calls = Object.entries(methods).map(([id, method]) => ({
  ...method,
  id,
  route: new RegExp(`^${new URL(baseUrl).pathname}${method.path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
  checkParameters: coercing.compile(strict({ type: 'object', properties: method.parameters }, 'request')),
}));

const exchanges = readFileSync(trafficFile, 'utf8')
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));
const used = new Set();
for (const { method, url, request, status, answer } of exchanges) {
  const { pathname, searchParams } = new URL(url, baseUrl);
  const call = calls.find(({ httpMethod, route }) => httpMethod === method && route.test(pathname));
  assert(call, `No method is ${method} ${pathname}.`);
  used.add(call.id);
  const check = (validate, value) => assert(validate(value), `${method} ${url}: ${ajv.errorsText(validate.errors)}`);
  check(call.checkParameters, { ...call.route.exec(pathname).groups, ...Object.fromEntries(searchParams) });
  assert.equal(Boolean(request), Boolean(call.request), `${method} ${url}: a body is missing, or not wanted.`);
  if (request) check(ajv.getSchema(`request#/$defs/${call.request.$ref}`), request);
  // The document does not describe refusals.
  if (status < 400) check(ajv.getSchema(`answer#/$defs/${call.response.$ref}`), answer);
}
console.log(`${exchanges.length} exchanges keep to the schema of ${[...used].toSorted().join(', ')}.`);
