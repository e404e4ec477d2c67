// An owners list, pasted or uploaded. The CLI's parser reads it, so both take and refuse the same lists.
import type { Evidence } from '../../audit/request.ts';
import { parseOwners } from '../../owners-file/parse.ts';
import { Failure } from '../../model/failure.ts';
import { NOVA_TYPES } from '../../openstack/nova-evidence.ts';

export async function readOwners(source: File | string, asOfMs: number, isComplete: boolean): Promise<Evidence> {
  try {
    const { owners, isExport } = parseOwners(typeof source === 'string' ? source : await textOf(source));
    const limits = isExport && { owners_complete: isComplete, known_types: NOVA_TYPES };
    return { owners, owners_as_of: new Date(asOfMs).toISOString(), ...limits };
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
