import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { Failure } from '../../support/failure.ts';

export const STANDARD_INPUT = '-';
const MAX_FILE_BYTES = 32 * 1024 * 1024;

export function fileName(path: string): string {
  return path === STANDARD_INPUT ? 'standard input' : path;
}

/** With one kind of line end: the YAML parser takes a lone CR for text, so one comment could swallow the rest. */
export async function readText(path: string): Promise<string> {
  const unreadable = (reason: string): Failure => new Failure(`Cannot read ${fileName(path)}: ${reason}`);
  const stream = path === STANDARD_INPUT ? process.stdin : createReadStream(path, { end: MAX_FILE_BYTES });
  const bytes = await buffer(stream).catch((error: Error) => Promise.reject(unreadable(error.message)));
  if (bytes.length > MAX_FILE_BYTES) throw unreadable(`it is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
  if (!isUtf8(bytes) || bytes.includes(0)) throw unreadable('it is not UTF-8 text. Save it as UTF-8.');
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}
