import { readFileSync } from 'node:fs';
import { Failure } from '../support/failure.ts';

/** The path is not repeated, in case the key itself was given in its place. */
export function readPem(what: string, file: string | undefined): Buffer | undefined {
  try {
    return file ? readFileSync(file) : undefined;
  } catch (error) {
    throw new Failure(`Cannot read ${what}: ${(error as Error).message.split(',')[0]}.`);
  }
}
