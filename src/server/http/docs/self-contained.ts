// A description as one document at its latest version, for code generators. Schemas keep their names, so types get them.
import { posix } from 'node:path';
import { existsAt, type Schema } from '../../../support/openapi.ts';
import { readPackageFile } from '../../../support/package-files.ts';
import { entryOf } from '../../../support/collections.ts';

/** Beside a $ref, any other keyword replaces the target's in Berth's files, whereas OpenAPI would apply both. */
const ANNOTATIONS = new Set(['description', 'default', 'x-since']);

export function selfContained(root: string): Schema {
  const files = new Map<string, Schema>();
  const read = (file: string): Schema =>
    entryOf(files, file, () => JSON.parse(readPackageFile(`dist/openapi/${file}.json`)) as Schema);
  const names = new Map<string, string>();
  const schemas: Record<string, unknown> = {};

  /** `self` is the reference to the named schema that is being copied, which is what a $dynamicRef means. */
  function copy(node: unknown, file: string, self?: string): unknown {
    if (typeof node !== 'object' || node === null) return node;
    if (Array.isArray(node)) return node.filter(isCurrent).map((item) => copy(item, file, self));
    const { $ref, $dynamicRef, $dynamicAnchor: _anchor, ...own } = node as Schema;
    if ($dynamicRef) return { $ref: self };
    const entries = Object.entries(own).filter(([, value]) => isCurrent(value));
    const copied = Object.fromEntries(entries.map(([key, value]) => [key, copy(value, file, self)]));
    if (typeof $ref === 'string') return { ...follow($ref, file, Object.keys(own)), ...copied };
    return Array.isArray(copied.anyOf) && copied.anyOf.length === 1 ? copied.anyOf[0] : copied;
  }

  function follow(reference: string, from: string, siblings: readonly string[]): Schema {
    const [path, pointer = ''] = reference.split('#');
    const file = path ? posix.join(posix.dirname(from), path) : from;
    const keys = pointer.split('/').slice(1);
    const target = keys.reduce((node, key) => node[key] as Schema, read(file));
    if (keys.at(-2) !== 'schemas') return copy(target, file) as Schema;
    const $ref = nameSchema(file, keys.at(-1)!, target);
    return siblings.every((key) => ANNOTATIONS.has(key)) ? { $ref } : (copy(target, file, $ref) as Schema);
  }

  /** Where two files use one name, the later schema gets its file's name in front. */
  function nameSchema(file: string, name: string, schema: Schema): string {
    const known = names.get(`${file} ${name}`);
    if (known) return known;
    const area = posix.basename(file, '.yaml').replace(/(?:^|-)(.)/g, (_, letter: string) => letter.toUpperCase());
    const unique = name in schemas ? area + name : name;
    const reference = `#/components/schemas/${unique}`;
    names.set(`${file} ${name}`, reference);
    // The name is taken before the schema's own references ask for theirs.
    schemas[unique] = {};
    schemas[unique] = copy(schema, file, reference);
    return reference;
  }

  const { components, ...document } = read(root);
  const { securitySchemes } = components as Schema;
  return { ...(copy(document, root) as Schema), components: { securitySchemes, schemas } };
}

const isCurrent = (node: unknown): boolean => existsAt(node, Infinity);
