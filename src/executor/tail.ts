import { maskedFrom } from './secrets.ts';

export const KEPT_CHARACTERS = 4096;
const MAX_BYTES_A_CHARACTER = 4;

/** The end of an output of any size and any bytes, as text that Berth accepts. */
export class Tail {
  readonly #secrets: readonly string[];
  readonly #keptBytes: number;
  #bytes: Buffer = Buffer.alloc(0);

  constructor(secrets: readonly string[]) {
    this.#secrets = secrets;
    this.#keptBytes = MAX_BYTES_A_CHARACTER * (KEPT_CHARACTERS + Math.max(0, ...secrets.map(({ length }) => length)));
  }

  add(chunk: Buffer): void {
    this.#bytes = Buffer.concat([this.#bytes, chunk.subarray(-this.#keptBytes)]).subarray(-this.#keptBytes);
  }

  text(): string {
    const text = this.#bytes.toString();
    return maskedFrom(text, Math.max(0, text.length - KEPT_CHARACTERS), this.#secrets)
      .slice(-KEPT_CHARACTERS)
      .replaceAll('\0', '\uFFFD')
      .toWellFormed();
  }
}
