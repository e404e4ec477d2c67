// Binds a handler to an operation of openapi/berth.yaml. The document checks its input and types it, and its reply too.
import { ROUTES, type BerthOperationId, type OperationId, type Operations } from '../../../api/operations.ts';
import type { CandidateRequest } from '../../../core/candidates/request.ts';
import { notFound } from '../../../core/ledger/refusal.ts';
import type { Parameter } from '../../../support/openapi.ts';
import { excerpt } from '../../../support/text.ts';
import { parseCandidateQuery } from '../placement/candidate-query.ts';
import { LATEST } from '../placement/microversions.ts';
import type { Query } from '../query.ts';
import type { Call, Route } from '../route.ts';

type Context = Pick<Call, 'service' | 'guard' | 'caller' | 'author' | 'dryRun' | 'waitAside' | 'requestMetrics'> & {
  /** For an operation whose query is that of /allocation_candidates. */
  readonly candidateRequest: () => CandidateRequest;
};

type Handler<Id extends OperationId> = (
  input: Context & Readonly<Omit<Operations[Id], 'reply'>>,
) => Promise<Operations[Id]['reply']>;

export function operation<Id extends BerthOperationId>(id: Id, handler: Handler<Id>): Route {
  const { method, path, status, rule } = ROUTES[id];
  const handle: Route['handle'] = async (call) => {
    const { parameters, 'x-ignores-unknown-query': isLenient } = call.operation;
    const query = isLenient ? undefined : call.query();
    const checked = {
      query: valuesIn(query, parameters),
      body: call.body(),
      path: Object.fromEntries(
        parameters.flatMap((each) => (each.in === 'path' ? [[each.name, inPath(call, path, each)]] : [])),
      ),
    } as Omit<Operations[Id], 'reply'>;
    const candidateRequest = (): CandidateRequest => parseCandidateQuery(call.query(), LATEST);
    // V8 is slow to add a key to a literal that starts with a spread.
    const body = (await handler({ candidateRequest, ...call, ...checked })) as { id?: number; dry_run?: boolean };
    if (body?.dry_run && status === 201) return { status: 200, body };
    return { status, body, location: status === 201 && body.id ? `${path}/${body.id}` : undefined };
  };
  return { method, path, rule, handle };
}

/** For an operation whose preview has the same form as its real answer. */
export function markDryRun<Body>(dryRun: boolean, body: Body): Body & { dry_run?: true } {
  return { ...body, ...(dryRun && { dry_run: true }) };
}

/** Of a parameter that is repeated, the last value counts, unless it is a list. */
function valuesIn(query: Query | undefined, parameters: readonly Parameter[]): Record<string, unknown> {
  const values = parameters.map(({ name, in: place, schema }): [string, unknown] => {
    const text = place === 'query' ? query?.last(name) : undefined;
    if (text === undefined) return [name, schema.default];
    if (schema.type === 'array') return [name, query?.all(name)];
    return [
      name,
      schema.type === 'integer' || schema.type === 'number'
        ? Number(text)
        : schema.type === 'boolean'
          ? text === 'true'
          : text,
    ];
  });
  return Object.fromEntries(values);
}

/** In /plans/{id}, anything but a number names no plan. */
function inPath({ param }: Call, path: string, { name, schema }: Parameter): string | number {
  const text = param(name);
  if (schema.type !== 'integer') return text;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw notFound(path.replace(/.*\/(\w+)s\/\{.*/, '$1'), excerpt(text));
}
