// The text of an owners file, in any of its forms. An owner that is silently missed here would lose
// its allocation, so whatever is not understood is an error.
import type { AuditRequest, Owner } from '../../api/schemas.ts';
import { Failure } from '../../support/failure.ts';
import { plural } from '../../support/text.ts';
import { NOVA_TYPES } from '../../platforms/nova/consumer-types.ts';
import { keyOf } from './columns.ts';
import { delimitedRows } from './delimited.ts';
import { jsonRows, startsYaml, yamlRows } from './documents.ts';
import { drawnRows, hasBorder } from './drawn.ts';
import { expandedRows } from './expanded.ts';
import { keysWithUuids, ownerFrom, partCutFrom } from './fields.ts';
import { holdsNoRow, rowCountIn, type Row } from './rows.ts';

const MAX_LINE_CHARACTERS = 100_000;
const NOVA_COLUMNS = ['task_state', 'power_state', 'networks', 'image_name', 'flavor_name', 'flavor_id'];

export interface OwnersFile {
  readonly owners: Owner[];
  /** From Nova's API or its database, which know nothing of other services' consumers. */
  readonly isNova: boolean;
  /** From `openstack server list`, which leaves out migrations, soft-deleted servers and down cells. */
  readonly isExport: boolean;
}

interface Reading {
  readonly rows: Row[];
  /** The form is one of the openstack client's, which always spells its first column "ID". */
  readonly mayBeClients: boolean;
  /** Nothing follows the last field, not even a line break, so it may have been longer. */
  readonly endsInField: boolean;
}

export function parseOwners(text: string): OwnersFile {
  const { rows, mayBeClients, endsInField } = read(text);
  const idKeys = keysWithUuids(rows);
  const names = rows[0]?.fields.map(([name]) => name) ?? [];
  const keys = names.map(keyOf);
  const isNova =
    (mayBeClients && rows.some(({ fields }) => fields.some(([name]) => name === 'ID'))) ||
    (keys.includes('id') && NOVA_COLUMNS.some((key) => keys.includes(key))) ||
    ['ID', 'Status'].every((name) => names.includes(name));
  const owners = rows.flatMap((row, index) => {
    const owner = ownerFrom(row, idKeys, isNova);
    if (!owner) return [];
    return endsInField && index === rows.length - 1 ? { ...owner, may_be_cut: partCutFrom(row) } : owner;
  });
  if (owners.length === 0) {
    const why = rows.length > 0 ? ', only deleted ones' : '';
    throw new Failure(`it lists no owners${why}. An empty list would make every consumer an orphan.`);
  }
  // In Nova's database, id is a number.
  return { owners, isNova, isExport: isNova && idKeys.has('id') };
}

/** How far these files can be trusted. `isComplete` is the operator's word that an export names every owner. */
export function limitsOf(
  files: readonly OwnersFile[],
  isComplete: boolean,
): Pick<AuditRequest, 'owners_complete' | 'known_types'> {
  return {
    owners_complete: files.some(({ isExport }) => isExport) ? isComplete : undefined,
    known_types: files.some(({ isNova }) => isNova) ? NOVA_TYPES : undefined,
  };
}

function read(text: string): Reading {
  if (/^\s*[[{]/.test(text)) return { rows: jsonRows(text), mayBeClients: true, endsInField: false };
  const lines = text.split(/\r\n|\r|\n/);
  const tooLong = lines.findIndex((line) => line.length > MAX_LINE_CHARACTERS);
  if (tooLong >= 0) throw new Failure(`line ${tooLong + 1} is longer than ${MAX_LINE_CHARACTERS} characters.`);
  const last = lines.at(-1) ?? '';
  const endsInField = !holdsNoRow(last) && !/["'}\]]$/.test(last);
  if (last === '') lines.pop();
  if (startsYaml(lines.find((line) => !holdsNoRow(line)) ?? ''))
    return { rows: yamlRows(lines.join('\n')), mayBeClients: true, endsInField };

  const drawn = drawnRows(lines);
  const rows = drawn ?? expandedRows(lines) ?? delimitedRows(lines);
  checkRowCount(lines, rows.length);
  return { rows, mayBeClients: hasBorder(lines) || /"ID"\s*[,\r\n]/.test(text), endsInField: endsInField && !drawn };
}

function checkRowCount(lines: readonly string[], found: number): void {
  const counts = lines.flatMap((line) => rowCountIn(line) ?? []);
  const stated = counts.reduce((sum, count) => sum + count, 0);
  if (counts.length > 0 && stated !== found)
    throw new Failure(`its footer counts ${plural(stated, 'row')}, but it has ${found}.`);
}
