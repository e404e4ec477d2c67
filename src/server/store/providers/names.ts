// Traits and resource classes: two tables of one shape.
import type { Blockers } from '../../../core/ledger/refusals.ts';
import { standardFirst, type NameKind, type Names, type Vocabulary } from '../../../core/ledger/vocabulary.ts';
import { blockersFrom } from '../claims/blockers.ts';
import type { Queryable, Transaction } from '../connection/session.ts';

const TABLES = { trait: 'traits', resource_class: 'resource_classes' } as const;
const USES = { trait: 'provider_traits', resource_class: 'inventories' } as const;

export type VocabularyRow = Record<NameKind, Record<string, number> | null>;

const namesJson = (kind: NameKind): string =>
  `(SELECT json_object_agg(name, date_part('epoch', updated_at) * 1000 ORDER BY ordinal) FROM ${TABLES[kind]})`;

export const VOCABULARY_JSON = `json_build_object('trait', ${namesJson('trait')}, 'resource_class', ${namesJson('resource_class')})`;

export function vocabularyFrom(row: VocabularyRow): Vocabulary {
  const namesFrom = (times: Record<string, number>): Names =>
    new Map(standardFirst(Object.keys(times)).map((name) => [name, times[name] ?? 0]));
  return { trait: namesFrom(row.trait ?? {}), resource_class: namesFrom(row.resource_class ?? {}) };
}

/** Returns the names that were new. */
export async function insertNames(
  transaction: Transaction,
  kind: NameKind,
  names: readonly string[],
): Promise<string[]> {
  const rows = await transaction.query<{ name: string }>(
    `INSERT INTO ${TABLES[kind]} (name)
     SELECT name FROM unnest($1::text[]) WITH ORDINALITY AS given (name, position)
     WHERE NOT EXISTS (SELECT FROM ${TABLES[kind]} AS known WHERE known.name = given.name) ORDER BY position
     ON CONFLICT DO NOTHING RETURNING name`,
    [names],
  );
  return rows.map(({ name }) => name);
}

/** Keeps names from being deleted until the transaction ends, and returns those that do not exist. */
export async function pinNames(transaction: Transaction, kind: NameKind, names: readonly string[]): Promise<string[]> {
  const rows = await transaction.query<{ name: string }>(
    `SELECT name FROM ${TABLES[kind]} WHERE name = ANY ($1::text[]) ORDER BY name FOR KEY SHARE`,
    [names],
  );
  const known = new Set(rows.map(({ name }) => name));
  return names.filter((name) => !known.has(name));
}

/** Whether the name exists. */
export async function lockName(transaction: Transaction, kind: NameKind, name: string): Promise<boolean> {
  const rows = await transaction.query(`SELECT FROM ${TABLES[kind]} WHERE name = $1 FOR UPDATE`, [name]);
  return rows.length > 0;
}

export function readProvidersUsing(source: Queryable, kind: NameKind, name: string): Promise<Blockers> {
  return blockersFrom(
    source,
    `SELECT name FROM ${USES[kind]} JOIN providers ON uuid = provider_uuid WHERE ${kind} = $1`,
    [name],
  );
}

export function deleteName(transaction: Transaction, kind: NameKind, name: string): void {
  transaction.send(`DELETE FROM ${TABLES[kind]} WHERE name = $1`, [name]);
}

/** The foreign keys carry the new name into inventories and allocations. */
export function renameClass(transaction: Transaction, from: string, to: string): void {
  transaction.send('UPDATE resource_classes SET name = $2, updated_at = now() WHERE name = $1', [from, to]);
}
