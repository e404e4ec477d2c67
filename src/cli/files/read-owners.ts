import { createHash } from 'node:crypto';
import { createReadStream, fstatSync, statSync } from 'node:fs';
import { parseOwners, type OwnersFile } from '../../frontend/owners-file/parse.ts';
import { Failure } from '../../support/failure.ts';
import { fileName, STANDARD_INPUT } from './text.ts';

const MAX_FILE_BYTES = 256 * 1024 * 1024;

export interface DatedOwners extends OwnersFile {
  readonly name: string;
  readonly sha256: string;
  /** Undefined for a pipe. */
  readonly modifiedAtMs: number | undefined;
}

export async function readOwnersFile(path: string): Promise<DatedOwners> {
  const name = fileName(path);
  try {
    const stats = path === STANDARD_INPUT ? fstatSync(0) : statSync(path);
    const bytes = await readAll(path === STANDARD_INPUT ? process.stdin : createReadStream(path));
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    if (text.includes('\0')) throw new Failure('it is not UTF-8 text. Save it as UTF-8.');
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    return { ...parseOwners(text), name, sha256, modifiedAtMs: stats.isFile() ? stats.mtimeMs : undefined };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!(error instanceof Failure) && !code) throw error;
    const reason = code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? 'it is not UTF-8 text. Save it as UTF-8.' : message;
    throw new Failure(`Cannot use the owners in ${name}: ${reason}`);
  }
}

async function readAll(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > MAX_FILE_BYTES)
      throw new Failure(`it is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
