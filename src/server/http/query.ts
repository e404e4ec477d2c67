import { entryOf } from '../../support/collections.ts';
import { isStorable } from '../../support/text.ts';
import { unstorable } from './errors.ts';

/** A query string, with every value of a repeated key. */
export class Query {
  readonly #values = new Map<string, string[]>();

  constructor(text: string) {
    for (const pair of text.split('&')) {
      if (pair === '') continue;
      const equals = pair.includes('=') ? pair.indexOf('=') : pair.length;
      const key = decode(pair.slice(0, equals), 'the name of a query parameter');
      entryOf(this.#values, key, () => []).push(decode(pair.slice(equals + 1), `query parameter '${key}'`));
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
    return Object.fromEntries([...this.#values].map(([key, values]) => [key, [...values]]));
  }
}

/** Stricter than URLSearchParams, which would turn broken bytes into other characters without a word. */
function decode(encoded: string, field: string): string {
  try {
    const text = decodeURIComponent(encoded.replaceAll('+', ' '));
    if (isStorable(text)) return text;
  } catch {
    // Refused below.
  }
  throw unstorable(field);
}
