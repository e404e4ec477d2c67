// JSON and YAML: a list of UUIDs or of objects, bare or under "owners".
import { parse } from 'yaml';
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import { keyOf, STATE_COLUMNS } from './columns.ts';
import type { Row } from './rows.ts';

export function jsonRows(text: string): Row[] {
  const rows = rowsOf('JSON', () => JSON.parse(text));
  if (text.match(/"owners"\s*:/g)?.[1]) throw new Failure('"owners" appears twice, and JSON would keep only the last.');
  return rows;
}

export function startsYaml(line: string): boolean {
  return /^(---\s*$|\s*-( |$)|owners:\s*($|\[))/.test(line);
}

export function yamlRows(text: string): Row[] {
  // This schema reads every value as text, so that a UUID or a host made of digits stays as it was written.
  const rows = rowsOf('YAML', () => parse(text, { schema: 'failsafe', logLevel: 'error' }));
  // YAML that is cut between two lines is still valid, and the openstack client puts the task state last.
  const has = ({ fields }: Row, key: string): boolean => fields.some(([name]) => keyOf(name) === key);
  const [last, others] = [rows.at(-1), rows.slice(0, -1)];
  if (!last || others.length === 0) return rows;
  const lost = STATE_COLUMNS.find((key) => !has(last, key) && others.every((row) => has(row, key)));
  if (lost) throw new Failure(`${last.place} lacks the ${lost} that all the others have. Was the file cut short?`);
  return rows;
}

function rowsOf(form: string, read: () => unknown): Row[] {
  let document: unknown;
  try {
    document = read();
  } catch (error) {
    const [cause = ''] = (error as Error).message.split(':\n');
    throw new Failure(`it starts like ${form}, but is not valid ${form}: ${excerpt(cause)}`);
  }
  const isMapping = typeof document === 'object' && document !== null && !Array.isArray(document);
  const { owners, ...others } = isMapping ? (document as { owners?: unknown }) : { owners: document };
  const [unknown] = Object.keys(others);
  if (!Array.isArray(owners) || unknown !== undefined) {
    throw new Failure(
      `${form} must be a list of owners, or {"owners": [...]}${unknown === undefined ? '' : `; it has "${excerpt(unknown)}"`}.`,
    );
  }
  return owners.map((item: unknown, index) => ({
    place: `item ${index + 1}`,
    fields: typeof item === 'object' && item !== null ? Object.entries(item) : [['uuid', item]],
  }));
}
