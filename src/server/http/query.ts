import { entryOf } from '../../support/collections.ts';
import { isStorable } from '../../support/text.ts';
import { unstorable } from './errors.ts';

/** Under it `__proto__` is a key like any other, and the object is still quick to read. */
const NO_KEYS = Object.create(null) as object;
const PLAIN = /^[\w:,.!-]*$/;

/** A query string, with every value of a repeated key. */
export class Query {
  readonly text: string;
  readonly #values = new Map<string, string[]>();

  constructor(text: string) {
    this.text = text;
    for (const pair of text.split('&')) {
      if (pair === '') continue;
      const equals = pair.includes('=') ? pair.indexOf('=') : pair.length;
      const key = decode(pair.slice(0, equals));
      entryOf(this.#values, key, () => []).push(decode(pair.slice(equals + 1), key));
    }
  }

  keys(): string[] {
    return [...this.#values.keys()];
  }

  all(key: string): readonly string[] {
    return this.#values.get(key) ?? [];
  }

  first(key: string): string | undefined {
    return this.all(key)[0];
  }

  last(key: string): string | undefined {
    return this.all(key).at(-1);
  }

  /** A copy, which a validator may coerce. */
  toObject(): Record<string, string[]> {
    const object = Object.create(NO_KEYS) as Record<string, string[]>;
    for (const [key, values] of this.#values) object[key] = values.slice();
    return object;
  }
}

/** Stricter than URLSearchParams, which would turn broken bytes into other characters without a word. */
function decode(encoded: string, key?: string): string {
  if (PLAIN.test(encoded)) return encoded;
  try {
    const text = decodeURIComponent(encoded.replaceAll('+', ' '));
    if (isStorable(text)) return text;
  } catch {
    // Refused below.
  }
  throw unstorable(key === undefined ? 'the name of a query parameter' : `query parameter '${key}'`);
}
