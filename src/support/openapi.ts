// An OpenAPI document, read as it stands at one version.
import { posix } from 'node:path';
import { entryOf } from './collections.ts';
import { readPackageFile } from './package-files.ts';

export type Schema = Record<string, unknown>;

export interface Parameter {
  readonly name: string;
  readonly in: string;
  readonly required?: boolean;
  readonly schema: Schema;
}

interface Content {
  readonly content?: { readonly 'application/json'?: { readonly schema: Schema } };
}

export interface Operation {
  /** Those of its path too. */
  readonly parameters: readonly Parameter[];
  readonly 'x-ignores-unknown-query'?: boolean;
  readonly requestBody?: Content & { readonly required?: boolean; readonly 'x-max-bytes'?: number };
  readonly responses: Readonly<Record<string, Content>>;
}

interface Document {
  readonly info: { readonly title: string; readonly description: string };
  /** Operations whose examples can be sent in this order to an empty Berth. */
  readonly 'x-walkthrough'?: { readonly title: string; readonly operations: readonly string[] };
  readonly paths: Record<
    string,
    Record<string, { parameters?: unknown; 'x-status-before'?: number } | undefined> | undefined
  >;
}

export class Description {
  readonly document: Document;
  readonly #file: string;
  readonly #operations = new Map<string, Operation | null>();

  constructor(file: string) {
    this.#file = file;
    this.document = JSON.parse(readPackageFile(`dist/openapi/${file}.json`)) as Document;
    // A path may be described in a file of its area.
    for (const [path, item] of Object.entries(this.document.paths ?? {})) {
      if (item && '$ref' in item) this.document.paths[path] = this.expand(item) as typeof item;
    }
  }

  /** With references resolved and other versions' parts left out. Null if the version lacks the operation. */
  operation(method: string, path: string, version: number): Operation | null {
    return entryOf(this.#operations, `${version} ${method} ${path}`, () => {
      const item = this.document.paths[path];
      const described = item?.[method.toLowerCase()];
      if (!described || !existsAt(described, version)) return null;
      const parameters = [item.parameters ?? [], described.parameters ?? []].flat();
      return this.#specialise({ ...described, parameters }, version) as Operation;
    });
  }

  statusBefore(method: string, path: string): number {
    return this.document.paths[path]?.[method.toLowerCase()]?.['x-status-before'] ?? 404;
  }

  schema(name: string, version: number): Schema {
    return this.#specialise({ $ref: `#/components/schemas/${name}` }, version) as Schema;
  }

  /** With references resolved, and every version's parts kept and marked. */
  expand(node: unknown): unknown {
    return this.#specialise(node, undefined);
  }

  #specialise(node: unknown, version: number | undefined): unknown {
    if (typeof node !== 'object' || node === null) return node;
    if (Array.isArray(node))
      return node.filter((item) => existsAt(item, version)).map((item) => this.#specialise(item, version));
    const { $ref, ...own } = node as Schema;
    if (typeof $ref === 'string') return this.#follow($ref, own, version);

    const kept = Object.entries(own).filter(
      ([key, value]) => version === undefined || (key !== 'x-since' && key !== 'x-until' && existsAt(value, version)),
    );
    const result: Schema = Object.fromEntries(kept.map(([key, value]) => [key, this.#specialise(value, version)]));
    const { anyOf, required, properties } = result;
    if (Array.isArray(anyOf) && anyOf.length === 1) return anyOf[0];
    if (Array.isArray(required) && properties)
      result.required = required.filter((name: string) => name in (properties as Schema));
    return result;
  }

  /** A reference into another file takes that file's latest version. */
  #follow(reference: string, siblings: Schema, version: number | undefined): unknown {
    const [file, pointer = ''] = reference.split('#');
    const source = file ? this.#neighbour(file) : this;
    const target = pointer
      .split('/')
      .slice(1)
      .reduce((node, key) => node[key] as Schema, source.document as unknown as Schema);
    return source.#specialise({ ...target, ...siblings }, file ? Infinity : version);
  }

  #neighbour(relativePath: string): Description {
    return descriptionOf(posix.join(posix.dirname(this.#file), relativePath));
  }
}

const descriptions = new Map<string, Description>();

export function descriptionOf(file: string): Description {
  return entryOf(descriptions, file, () => new Description(file));
}

export function existsAt(node: unknown, version: number | undefined): boolean {
  if (version === undefined) return true;
  const { 'x-since': since, 'x-until': until } = (node ?? {}) as { 'x-since'?: string; 'x-until'?: string };
  return (!since || version >= minorOf(since)) && (!until || version <= minorOf(until));
}

function minorOf(version: string): number {
  return Number(version.split('.')[1]);
}

export function jsonSchemaOf(part: Content | undefined): Schema | undefined {
  return part?.content?.['application/json']?.schema;
}
