const QUOTED_CHARACTERS = 200;
const LISTED_ITEMS = 5;

/** Spells out control and bidirectional characters, so that text cannot forge a line or steer a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** As much of a caller's text as a message should repeat. */
export function excerpt(text: string): string {
  return text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}...` : text;
}

/** "a, b, c and 7 more". `total` counts items that the caller did not fetch. */
export function firstFew(items: readonly string[], total: number = items.length): string {
  const shown = items.slice(0, LISTED_ITEMS).map(excerpt);
  return shown.join(', ') + (total > shown.length ? ` and ${total - shown.length} more` : '');
}

export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** "VCPU 2, MEMORY_MB 512". */
export function describeAmounts(amounts: Readonly<Record<string, number>>): string {
  return Object.entries(amounts)
    .map(([name, amount]) => `${name} ${amount}`)
    .join(', ');
}

/** By code unit, as the database's "C" collation nearly does, and the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** PostgreSQL can store neither a NUL nor half of a surrogate pair. */
export function isStorable(text: string): boolean {
  return !text.includes('\0') && text.isWellFormed();
}

/** The engine's one copy of a text, as it keeps for the names of properties. Two such are compared by address. */
export function interned<Text extends string>(text: Text): Text {
  const holder = Object.create(null) as Record<string, true>;
  holder[text] = true;
  return Object.keys(holder)[0] as Text;
}
