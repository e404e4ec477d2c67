// Selectors that the page writes.

export const EVERYTHING = '@name=*';

function quoted(value: string): string {
  return /^[\w./:-]+$/.test(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`;
}

/** A `*` in a value stays a wildcard, so this may pick more than the values name. */
export function termFor(key: string, ...values: readonly string[]): string {
  return values.length === 1 ? `${key}=${quoted(values[0]!)}` : `${key} in (${values.map(quoted).join(',')})`;
}
