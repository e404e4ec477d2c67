// The schemas under openapi/ as read-only TypeScript types, at Placement's latest microversion.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parse } from 'yaml';

const SCALARS = { string: 'string', integer: 'number', number: 'number', boolean: 'boolean', null: 'null' };
const documents = new Map();
/** By name, the schemas that a type has referred to. */
const named = new Map();

export function locate(from, reference) {
  const [path, pointer] = reference.split('#');
  const file = path ? posix.join(posix.dirname(from), path) : from;
  if (!documents.has(file)) documents.set(file, parse(readFileSync(`openapi/${file}`, 'utf8'), { merge: true }));
  const keys = pointer.split('/').slice(1);
  return { file, name: keys.at(-1), node: keys.reduce((node, key) => node[key], documents.get(file)) };
}

/** Keywords beside a reference replace the target's. */
export function resolve(file, { $ref, ...own }) {
  if (!$ref) return { file, node: own };
  const target = locate(file, $ref);
  return resolve(target.file, { ...target.node, ...own });
}

export function typeOf(file, schema) {
  if (schema.$dynamicRef) return [...named].find(([, { node }]) => `#${node.$dynamicAnchor}` === schema.$dynamicRef)[0];
  if (schema.$ref) return referenceType(file, schema);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  const branches = (schema.oneOf ?? schema.anyOf)?.filter(isCurrent);
  if (branches) return [...new Set(branches.map((branch) => typeOf(file, branch)))].join(' | ');
  return [schema.type]
    .flat()
    .map((type) => SCALARS[type] ?? compoundType(file, schema, type))
    .join(' | ');
}

/** The declaration of each schema that `typeOf` has named, and of those that they refer to. */
export function declarations() {
  const declared = new Map();
  for (const [name, { file, node }] of named) {
    const type = typeOf(file, node);
    const constant = `${name.replace(/\B[A-Z]/g, '_$&').toUpperCase()}S`;
    const declaration = node.enum
      ? `export type ${name} = ${type};\nexport const ${constant}: readonly ${name}[] = ${JSON.stringify(node.enum)};`
      : `export ${node.type === 'object' && node.properties ? `interface ${name}` : `type ${name} =`} ${type}`;
    const kinds =
      name === 'JournalEvent' && node.oneOf.flatMap((each) => resolve(file, each).node.properties.kind.enum);
    const list = kinds
      ? `\nexport const ${constant.replace(/S$/, '_KINDS')}: readonly ${name}['kind'][] = ${JSON.stringify(kinds)};`
      : '';
    declared.set(name, comment(node) + declaration + list);
  }
  return new Map([...declared].toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

export function comment({ description = '', default: fallback }) {
  const text = `${description} ${fallback === undefined ? '' : `The default is \`${fallback}\`.`}`;
  const lines =
    text
      .trim()
      .replace(/\s+/g, ' ')
      .match(/\S.{0,105}(?= |$)/g) ?? [];
  return lines.length > 1 ? `/**\n * ${lines.join('\n * ')}\n */\n` : lines.map((line) => `/** ${line} */\n`).join('');
}

const isCurrent = (node) => !node['x-until'];

/** A scalar or a plain list reads better spelt out than under a name. */
function referenceType(from, { $ref, ...own }) {
  const { file, name, node } = locate(from, $ref);
  const deservesName = node.enum || node.oneOf || [node.type].flat().includes('object');
  if (!deservesName || own.required) return typeOf(file, { ...node, ...own });
  if ((named.get(name)?.node ?? node) !== node) throw new Error(`Two schemas are called ${name}.`);
  named.set(name, { file, node });
  const added = [own.type ?? []].flat().filter((type) => ![node.type].flat().includes(type));
  return [name, ...added.map((type) => SCALARS[type])].join(' | ');
}

function compoundType(file, schema, type) {
  if (type === 'array')
    return schema.maxItems === 0 ? 'readonly never[]' : `readonly (${typeOf(file, schema.items)})[]`;
  const { properties, patternProperties = {}, additionalProperties: others, required = [] } = schema;
  if (!properties) {
    const [values] = [...Object.values(patternProperties), others].filter((each) => typeof each === 'object');
    return `Readonly<Record<string, ${values ? typeOf(file, values) : 'unknown'}>>`;
  }
  const fields = Object.entries(properties).map(
    ([key, each]) => `${comment(each)}readonly ${key}${required.includes(key) ? '' : '?'}: ${typeOf(file, each)};`,
  );
  // The patterns beside named fields are each a word with an optional suffix.
  const families = Object.entries(patternProperties).map(
    ([pattern, each]) => `readonly [key: \`${/\w+/.exec(pattern)[0]}\${string}\`]: ${typeOf(file, each)} | undefined;`,
  );
  return `{\n${[...fields, ...families].join('\n')}\n}`;
}
