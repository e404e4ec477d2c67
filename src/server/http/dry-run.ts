// A request that asks for a dry run is previewed or refused, on every route. It must never be carried out.
import { Refusal } from '../../core/ledger/refusal.ts';
import { jsonSchemaOf, type Operation } from '../../support/openapi.ts';
import type { Query } from './query.ts';
import { checkQuery } from './validation.ts';

const NAME = 'dry_run';
const ANY_SPELLING = /^dry[-_]?run$/i;

/** Whether a write is to be previewed. It is refused if the query asks for that, and the route cannot. */
export function isDryRun(operation: Operation, query: Query): boolean {
  const asked = query.keys().find((key) => ANY_SPELLING.test(key) && query.all(key).some((value) => value !== 'false'));
  if (asked === undefined) return false;
  if (asked !== NAME || !previewsByQuery(operation)) throw refusal(operation, asked, 'query');
  checkQuery(operation, query);
  return true;
}

/** Many of Placement's schemas let unknown fields pass, and a route that takes no body has no schema at all. */
export function refuseDryRunIn(body: unknown, operation: Operation): void {
  if (typeof body !== 'object' || body === null || Array.isArray(body)) return;
  for (const key of Object.keys(body)) {
    if (
      !ANY_SPELLING.test(key) ||
      (body as Record<string, unknown>)[key] === false ||
      (key === NAME && previewsByBody(operation))
    )
      continue;
    throw refusal(operation, key, 'body');
  }
}

function previewsByQuery({ parameters }: Operation): boolean {
  return parameters.some(({ name }) => name === NAME);
}

function previewsByBody({ requestBody }: Operation): boolean {
  return NAME in Object(jsonSchemaOf(requestBody)?.properties);
}

function refusal(operation: Operation, key: string, place: 'query' | 'body'): Refusal {
  const advice = previewsByQuery(operation)
    ? `For a preview, add ?${NAME}=true.`
    : previewsByBody(operation)
      ? `For a preview, put "${NAME}": true in the body.`
      : 'It has no preview.';
  return new Refusal(400, `'${key}' was unexpected in the ${place}, so nothing was changed. ${advice}`);
}
