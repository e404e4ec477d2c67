// The one way in for YAML and JSON files. The server judges a document; this side knows its lines.
import { ApiError } from '../../client/transport.ts';
import { Refusal, type FieldPath } from '../../core/ledger/refusal.ts';
import { descriptionOf } from '../../server/http/description.ts';
import { Failure } from '../../support/failure.ts';
import type { Shape } from './schema-matching.ts';
import { Fault, parseSyntax } from './syntax.ts';
import { fileName, readText } from './text.ts';
import { Values } from './values.ts';

const SCHEMAS = {
  fleet: ['fleet.yaml', 'Fleet'],
  template: ['fleet.yaml', 'Template'],
  policy: ['scheduling.yaml', 'Policy'],
  placement: ['scheduling.yaml', 'PlacementRequest'],
} as const;

export type DocumentKind = keyof typeof SCHEMAS;

/**
 * Reads a file, or standard input for `-`, and hands it to `use` unchecked. A refusal that names a field, from the
 * server or from `badField`, becomes a failure with the file and the line. `prefix` is where the document stands in
 * the request's body. Refusals of other parts of the body pass through, so calls can be nested.
 */
export async function withDocument<Result>(
  path: string,
  kind: DocumentKind,
  use: (document: object) => Promise<Result>,
  prefix: FieldPath = [],
): Promise<Result> {
  const text = await readText(path);
  const failureAt = (offset: number, problem: string): Failure =>
    new Failure(`${fileName(path)}, line ${text.slice(0, offset).split('\n').length}: ${problem}`);
  let values: Values;
  try {
    values = new Values(parseSyntax(text), shapeOf(kind));
  } catch (error) {
    throw error instanceof Fault ? failureAt(error.offset, error.message) : error;
  }
  try {
    return await use(values.document);
  } catch (error) {
    const field = fieldWithin(error, prefix);
    if (!field || (field.length > 1 && !Object.hasOwn(values.document, field[0]!))) throw error;
    throw failureAt(values.offsetOf(field), (error as Error).message);
  }
}

function shapeOf(kind: DocumentKind): Shape {
  const [file, name] = SCHEMAS[kind];
  return descriptionOf(`berth/${file}`).expand({ $ref: `#/schemas/${name}` }) as Shape;
}

function fieldWithin(error: unknown, prefix: FieldPath): FieldPath | undefined {
  if (!(error instanceof ApiError || error instanceof Refusal)) return undefined;
  const { field } = error.details as { field?: FieldPath };
  return field && prefix.every((step, index) => field[index] === step) ? field.slice(prefix.length) : undefined;
}
