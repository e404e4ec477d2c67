// The candidates grammar as JSON. It is spelt as a query and read by the query's parser, so the two cannot differ.
import type { Amounts, Request } from '../../../api/schemas.ts';
import type { RequestDocument } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { documentOf } from '../../../core/scheduling/request-document.ts';
import { Memo } from '../../../support/memo.ts';
import { repeatGroups } from '../../../support/repeat-groups.ts';
import { parseCandidateQuery } from '../placement/candidate-query.ts';
import { LATEST } from '../placement/microversions.ts';
import { Query } from '../query.ts';

type Terms = string | readonly (string | readonly string[])[];

/** Twice what the URL of a query can hold. */
const MAX_CHARACTERS = 256 * 1024;
const MAX_SPELT_CHARACTERS = 4 * MAX_CHARACTERS;

/** A platform has few flavours. With one document for each, what is derived from it is derived once too. */
const documents = new Memo<RequestDocument>(256, 2048);

export function checkedRequest(given: Request): RequestDocument {
  if (JSON.stringify(given).length > MAX_CHARACTERS)
    throw new Refusal(400, `A request may have at most ${MAX_CHARACTERS} characters as JSON.`);
  const pairs = Object.entries(given).flatMap(([key, value]) =>
    valuesOf(key, value).map((text) => [key, text] as const),
  );
  const query = new URLSearchParams(repeatGroups(pairs, (why) => new Refusal(400, why))).toString();
  if (query.length > MAX_SPELT_CHARACTERS)
    throw new Refusal(400, 'With its counts spelt out, the request is too large.');
  return documents.get(query, () => documentOf(parseCandidateQuery(new Query(query), LATEST)));
}

function valuesOf(key: string, value: number | Terms | Amounts): string[] {
  if (typeof value !== 'object') return [String(value)];
  if (key.startsWith('resources'))
    return [
      Object.entries(value)
        .map((entry) => entry.join(':'))
        .join(),
    ];
  const terms = value as Exclude<Terms, string>;
  if (terms.length === 0) return [];
  const texts = terms.map((term) =>
    typeof term === 'string' ? term : (key === 'same_subtree' ? '' : 'in:') + term.join(),
  );
  // A query takes root_required only once. A flat list of suffixes can only mean one set.
  const isOneValue =
    key === 'root_required' ||
    (key === 'same_subtree' && terms.every((term) => typeof term === 'string' && !term.includes(',')));
  return isOneValue ? [texts.join()] : texts;
}
