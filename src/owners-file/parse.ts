// The text of an owners file, in any of its three forms. An owner that is silently missed here would lose
// its allocation, so whatever is not understood is an error.
import type { Owner } from '../audit/request.ts';
import { Failure } from '../model/failure.ts';
import { excerpt } from '../model/text.ts';
import { hasExportColumns, keysWithUuids, ownerFrom, type Row } from './fields.ts';
import { tableRows } from './table.ts';

export interface OwnersFile {
  readonly owners: Owner[];
  /** From `openstack server list`, which leaves out migrations, soft-deleted servers and down cells. */
  readonly isExport: boolean;
}

export function parseOwners(text: string): OwnersFile {
  const rows = /^\s*[[{]/.test(text) ? jsonRows(text) : tableRows(text);
  if (rows.length === 0) throw new Failure('it lists no owners. An empty list would make every consumer an orphan.');
  // Whichever columns were chosen, the client spells this one so, and always quotes it.
  const hasClientsId = /"ID"\s*[:,\r\n]/.test(text) && rows.some(({ fields }) => 'ID' in fields);
  const isExport = hasClientsId || hasExportColumns(Object.keys(rows[0]!.fields));
  const idKeys = keysWithUuids(rows);
  return { owners: rows.map((row) => ownerFrom(row, idKeys, isExport)), isExport };
}

function jsonRows(text: string): Row[] {
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch (error) {
    throw new Failure(`it starts like JSON, but is not valid JSON: ${(error as Error).message}`);
  }
  const { owners, ...others } = Array.isArray(document) ? { owners: document } : (document as { owners?: unknown });
  const [unknown] = Object.keys(others);
  if (!Array.isArray(owners) || unknown !== undefined) {
    throw new Failure(
      `JSON must be a list of owners, or {"owners": [...]}${unknown === undefined ? '' : `; it has "${excerpt(unknown)}"`}.`,
    );
  }
  if (text.match(/"owners"\s*:/g)?.[1]) throw new Failure('"owners" appears twice, and JSON would keep only the last.');
  return owners.map((item: unknown, index) => ({
    place: `item ${index + 1}`,
    fields: typeof item === 'object' && item !== null ? (item as Row['fields']) : { uuid: item },
  }));
}
