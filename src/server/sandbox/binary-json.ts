// Writes a JSON value in the form that QuickJS's JS_ReadObject takes, which it reads three times as fast as JSON's text.
// The form belongs to one version of QuickJS, which refuses any other.
import { entryOf } from '../../support/collections.ts';

const VERSION = 5;
const TAG = { null: 1, false: 3, true: 4, integer: 5, float: 6, string: 7, object: 8, array: 9 } as const;
const SMALL_INTEGER_LIMIT = 2 ** 30;
const BEYOND_LATIN_1 = /[\u0100-\uffff]/;

/** The version, every key that occurs, and then the value, whose objects name their keys by number. */
export function binaryJson(value: unknown): ArrayBuffer {
  const [head, body] = [new Writer(), new Writer()];
  body.value(value);
  head.count(VERSION);
  head.count(body.keys.size);
  for (const key of body.keys.keys()) head.text(key);
  const whole = new Uint8Array(head.written.length + body.written.length);
  whole.set(head.written);
  whole.set(body.written, head.written.length);
  return whole.buffer;
}

class Writer {
  /** Numbered from 1. */
  readonly keys = new Map<string, number>();
  #bytes = Buffer.allocUnsafe(256);
  #length = 0;

  get written(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }

  value(value: unknown): void {
    if (typeof value === 'string') {
      this.count(TAG.string);
      this.text(value);
    } else if (typeof value === 'number') this.#number(value);
    else if (typeof value === 'boolean') this.count(value ? TAG.true : TAG.false);
    else if (Array.isArray(value)) this.#array(value);
    else if (value) this.#object(value as Record<string, unknown>);
    else this.count(TAG.null);
  }

  /** LEB128: seven bits a byte. */
  count(count: number): void {
    this.#makeRoom(5);
    for (; count > 0x7f; count >>>= 7) this.#bytes[this.#length++] = (count & 0x7f) | 0x80;
    this.#bytes[this.#length++] = count;
  }

  text(text: string): void {
    const isWide = BEYOND_LATIN_1.test(text);
    this.count(2 * text.length + Number(isWide));
    this.#makeRoom(2 * text.length);
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      this.#bytes[this.#length++] = code & 0xff;
      if (isWide) this.#bytes[this.#length++] = code >> 8;
    }
  }

  #number(value: number): void {
    if (Number.isInteger(value) && value >= 0 && value < SMALL_INTEGER_LIMIT) {
      this.count(TAG.integer);
      // The lowest bit is the sign.
      this.count(2 * value);
    } else {
      this.count(TAG.float);
      this.#makeRoom(8);
      this.#length = this.#bytes.writeDoubleLE(value, this.#length);
    }
  }

  #array(items: readonly unknown[]): void {
    this.count(TAG.array);
    this.count(items.length);
    for (const item of items) this.value(item);
  }

  #object(fields: Record<string, unknown>): void {
    const keys = Object.keys(fields);
    this.count(TAG.object);
    this.count(keys.length);
    for (const key of keys) {
      // An odd number would be an array's index.
      this.count(2 * entryOf(this.keys, key, this.#nextKeyNumber));
      this.value(fields[key]);
    }
  }

  readonly #nextKeyNumber = (): number => this.keys.size + 1;

  #makeRoom(bytes: number): void {
    if (this.#length + bytes <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafe(2 * (this.#length + bytes));
    larger.set(this.written);
    this.#bytes = larger;
  }
}
