// An owners list, pasted or uploaded. The CLI's parser reads it, so both take and refuse the same lists.
import type { AuditRequest } from '../../api/schemas.ts';
import { limitsOf, parseOwners } from '../../frontend/owners-file/parse.ts';
import { Failure } from '../../support/failure.ts';

export async function readOwners(source: File | string, asOfMs: number, isComplete: boolean): Promise<AuditRequest> {
  try {
    const file = parseOwners(typeof source === 'string' ? source : await textOf(source));
    const [name, asOf] = [typeof source === 'string' ? 'pasted text' : source.name, new Date(asOfMs).toISOString()];
    return {
      owners: file.owners,
      owners_as_of: asOf,
      owners_sources: [{ kind: 'file', name, owners: file.owners.length, listed_at: asOf }],
      ...limitsOf([file], isComplete),
    };
  } catch (error) {
    throw error instanceof Failure ? new Failure(`Cannot use the owners: ${error.message}`) : error;
  }
}

async function textOf(file: File): Promise<string> {
  const text = await file.text();
  // What is left of bytes that are not UTF-8, and of UTF-16.
  if (text.includes('\uFFFD') || text.includes('\0')) throw new Failure('it is not UTF-8 text. Save it as UTF-8.');
  return text;
}
