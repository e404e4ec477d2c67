import type { Params } from '../address.ts';

/** The form's fields as an /allocation_candidates query. What is wrong with it is for the server to say. */
export function queryOf({ resources = '', traits = '', query = '' }: Params): string {
  const joined = new URLSearchParams(query.slice(query.indexOf('?') + 1));
  const amounts = itemsIn(resources.replace(/\s*[=:]\s*/g, ':'));
  // Of repeated resources parameters only the last would count.
  if (amounts.length > 0) joined.set('resources', [...joined.getAll('resources'), ...amounts].join(','));
  if (traits) joined.append('required', itemsIn(traits).join(','));
  return joined.toString();
}

function itemsIn(text: string): string[] {
  return text
    .toUpperCase()
    .split(/[\s,]+/)
    .filter(Boolean);
}
