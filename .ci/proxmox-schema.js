// Checks what the connector sent to the stand-in for Proxmox, and each successful answer, against the published schema.
// Usage: node .ci/proxmox-schema.js SCHEMA_FILE TRAFFIC_FILE
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';

const [schemaFile, trafficFile] = process.argv.slice(2);
if (!trafficFile) throw new Error('Give SCHEMA_FILE and TRAFFIC_FILE.');

/** Proxmox's dialect as JSON Schema: a property is required unless it is `optional`, and a boolean is 0 or 1. */
function standard({ type, properties, items, additionalProperties, enum: values, pattern, ...rest }) {
  const entries = Object.entries(properties ?? {});
  const bounds = ['minimum', 'maximum', 'maxLength']
    .filter((key) => key in rest)
    .map((key) => [key, Number(rest[key])]);
  return {
    ...(type === 'boolean' ? { type: 'integer', enum: [0, 1] } : { type, enum: values }),
    ...Object.fromEntries(bounds),
    pattern: pattern && `^(?:${pattern.replaceAll('(?^:', '(?:')})$`,
    items: items && standard(items),
    properties: Object.fromEntries(entries.map(([name, property]) => [name, standard(property)])),
    required: entries.filter(([, { optional }]) => !optional).map(([name]) => name),
    additionalProperties: additionalProperties !== 0,
  };
}

// Parameters come as text in a path or a query, and Proxmox takes them so in a body too.
const [lenient, exact] = [true, false].map(
  (coerceTypes) => new Ajv({ strict: false, unicodeRegExp: false, coerceTypes }),
);
const routes = Object.entries(JSON.parse(readFileSync(schemaFile, 'utf8'))).map(([name, route]) => ({
  pattern: new RegExp(`^${name.replace(' ', ' /api2/json').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
  allowsTokens: route.allowtoken,
  checkRequest: lenient.compile(standard({ type: 'object', ...route.parameters })),
  checkAnswer: exact.compile(standard(route.returns)),
}));

function faultIn({ method, url, body, status, data }) {
  const { pathname, searchParams } = new URL(url, 'https://pve');
  const call = `${method} ${pathname}`;
  const route = routes.find(({ pattern }) => pattern.test(call));
  if (!route?.allowsTokens) return 'the schema has no such route for a token';
  const inPath = Object.entries(route.pattern.exec(call).groups ?? {}).map(([key, text]) => [
    key,
    decodeURIComponent(text),
  ]);
  const { checkRequest, checkAnswer } = route;
  if (!checkRequest({ ...body, ...Object.fromEntries([...searchParams, ...inPath]) }))
    return lenient.errorsText(checkRequest.errors, { dataVar: 'request' });
  return status === 200 && !checkAnswer(data) && exact.errorsText(checkAnswer.errors, { dataVar: 'answer' });
}

const exchanges = readFileSync(trafficFile, 'utf8')
  .split('\n')
  .filter(Boolean)
  .map((line) => JSON.parse(line));
const faults = new Set(exchanges.length === 0 ? [`${trafficFile} is empty.`] : []);
for (const exchange of exchanges) {
  const fault = faultIn(exchange);
  if (fault) faults.add(`${exchange.method} ${exchange.url}: ${fault}`);
}
for (const fault of faults) console.error(fault);
if (faults.size > 0) process.exitCode = 1;
else console.log(`${exchanges.length} exchanges with the stand-in for Proxmox match the published schema.`);
