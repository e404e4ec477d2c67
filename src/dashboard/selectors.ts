// Selectors that the page writes.

export const EVERYTHING = '@name=*';

function quoted(value: string): string {
  return /^[\w./:-]+$/.test(value) ? value : `"${value.replace(/["*\\]/g, '\\$&')}"`;
}

/** Picks exactly these values, whatever characters they hold. */
export function termFor(key: string, ...values: readonly string[]): string {
  const list = values.map(quoted).join(',');
  return values.length === 1 ? `${key}=${list}` : `${key} in (${list})`;
}
