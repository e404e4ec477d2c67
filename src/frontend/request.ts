import type { Request } from '../api/schemas.ts';

/** An /allocation_candidates query as a placement's `request`. */
export function requestFrom(text: string): Request {
  const query = new URLSearchParams(text);
  const valueOf = (key: string): Request[keyof Request] => {
    const values = query.getAll(key);
    if (key.startsWith('resources')) return amountsIn(values.at(-1) ?? '');
    return /^(required|member_of|same_subtree)/.test(key) ? values : values.at(-1);
  };
  return Object.fromEntries([...query.keys()].map((key) => [key, valueOf(key)])) as Request;
}

function amountsIn(text: string): Record<string, number> {
  const pairs = text.split(',').map((pair) => pair.split(':') as [string, string]);
  return Object.fromEntries(pairs.map(([name, amount]) => [name, Number(amount)]));
}
