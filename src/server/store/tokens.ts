import type { Token, TokenRequest } from '../../api/schemas.ts';
import { DatabaseUnavailable } from './connection/errors.ts';
import type { Queryable, Transaction } from './connection/session.ts';

interface TokenRow extends Omit<Token, 'created_at' | 'expires_at'> {
  readonly created_at: Date;
  readonly expires_at: Date | null;
}

const COLUMNS = 'name, roles, project_id, created_at, created_by, expires_at, (expires_at <= now()) IS TRUE AS expired';

function tokenFrom({ name, roles, project_id, created_at, created_by, expires_at, expired }: TokenRow): Token {
  return {
    name,
    roles,
    project_id,
    created_at: created_at.toISOString(),
    created_by,
    expires_at: expires_at?.toISOString() ?? null,
    expired,
  };
}

/** Undefined if the name is taken. */
export async function insertToken(
  transaction: Transaction,
  { name, roles, project_id: projectId, expires_in_seconds: lifetimeSeconds }: TokenRequest,
  secretHash: string,
  actor: string,
): Promise<Token | undefined> {
  const [row] = await transaction.query<TokenRow>(
    `INSERT INTO api_tokens (name, secret_hash, roles, project_id, created_by, expires_at)
     VALUES ($1, $2, $3, $4, $5, now() + $6::float8 * interval '1 second')
     ON CONFLICT (name) DO NOTHING RETURNING ${COLUMNS}`,
    [name, secretHash, roles, projectId, actor, lifetimeSeconds],
  );
  return row && tokenFrom(row);
}

export async function deleteToken(transaction: Transaction, name: string): Promise<Token | undefined> {
  const [row] = await transaction.query<TokenRow>(`DELETE FROM api_tokens WHERE name = $1 RETURNING ${COLUMNS}`, [
    name,
  ]);
  return row && tokenFrom(row);
}

export async function readTokens(source: Queryable, afterName: string, limit: number): Promise<Token[]> {
  const rows = await source.query<TokenRow>(
    `SELECT ${COLUMNS} FROM api_tokens WHERE name > $1 ORDER BY name LIMIT $2`,
    [afterName, limit],
  );
  return rows.map(tokenFrom);
}

/** A standby may not have heard of a revocation yet, so its word is not taken. */
export async function readTokensByHash(
  source: Queryable,
  secretHashes: readonly string[],
): Promise<Map<string, Token>> {
  const rows = await source.query<TokenRow & { secret_hash: string; standby: boolean }>(
    `SELECT secret_hash, pg_is_in_recovery() AS standby, ${COLUMNS} FROM api_tokens WHERE secret_hash = ANY ($1)`,
    [secretHashes],
  );
  if (rows[0]?.standby) throw new DatabaseUnavailable(new Error('the server is a standby, whose tokens may be stale'));
  return new Map(rows.map((row) => [row.secret_hash, tokenFrom(row)]));
}
