// The one way in for YAML and JSON files. The server judges a document; this side knows its lines.
import type { Fleet, PlacementRequest, Policy, Template } from '../../api/schemas.ts';
import { BerthError } from '../../client/client.ts';
import type { FieldPath } from '../../support/field-path.ts';
import { descriptionOf } from '../../support/openapi.ts';
import { Failure } from '../../support/failure.ts';
import { FieldFault } from './field-fault.ts';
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

/** What each kind of file should hold. Whether it does is for the server to say. */
interface Documents {
  fleet: Fleet;
  template: Template;
  policy: Policy;
  placement: PlacementRequest;
}

export type DocumentKind = keyof Documents;

/**
 * Reads a file, or standard input for `-`, and hands it to `use` unchecked. A refusal that names a field, from the
 * server or as a `FieldFault`, becomes a failure with the file and the line. `prefix` is where the document stands in
 * the request's body. Refusals of other parts of the body pass through, so calls can be nested.
 */
export async function withDocument<Kind extends DocumentKind, Result>(
  path: string,
  kind: Kind,
  use: (document: Documents[Kind]) => Promise<Result>,
  prefix: FieldPath = [],
): Promise<Result> {
  const text = await readText(path);
  const failureAt = (offset: number, problem: string, cause?: unknown): Failure =>
    new Failure(`${fileName(path)}, line ${text.slice(0, offset).split('\n').length}: ${problem}`, 1, cause);
  let values: Values;
  try {
    values = new Values(parseSyntax(text), shapeOf(kind));
  } catch (error) {
    throw error instanceof Fault ? failureAt(error.offset, error.message) : error;
  }
  try {
    return await use(values.document as Documents[Kind]);
  } catch (error) {
    const field = fieldWithin(error, prefix);
    if (!field || (field.length > 1 && !Object.hasOwn(values.document, field[0] ?? ''))) throw error;
    throw failureAt(values.offsetOf(field), (error as Error).message, error);
  }
}

function shapeOf(kind: DocumentKind): Shape {
  const [file, name] = SCHEMAS[kind];
  return descriptionOf(`berth/${file}`).expand({ $ref: `#/schemas/${name}` }) as Shape;
}

function fieldWithin(error: unknown, prefix: FieldPath): FieldPath | undefined {
  const field =
    error instanceof BerthError ? error.details.field : error instanceof FieldFault ? error.field : undefined;
  return field && prefix.every((step, index) => field[index] === step) ? field.slice(prefix.length) : undefined;
}
