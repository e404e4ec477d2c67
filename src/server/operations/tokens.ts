// Berth's own API tokens: making, listing, revoking and recognising them.
import { createHash, randomBytes } from 'node:crypto';
import type { IssuedToken, Token, TokenRequest } from '../../api/schemas.ts';
import { Refusal } from '../../core/ledger/refusal.ts';
import { unique } from '../../support/collections.ts';
import type { Database } from '../store/connection/database.ts';
import { type Author, record, type Snapshot } from '../store/journal/journal.ts';
import { deleteToken, insertToken, readTokensByHash } from '../store/tokens.ts';
import { Batcher, type BatchLimits } from './batcher.ts';

export { readTokens as listTokens } from '../store/tokens.ts';

/** Lets people and secret scanners tell what they have found. */
const SECRET_PREFIX = 'berth_';
const SECRET_BYTES = 32;
const LOOKUP_LIMITS: BatchLimits = { maxSize: 1000, patienceMs: 100, maxRunning: 2 };

export const isApiToken = (secret: string): boolean => secret.startsWith(SECRET_PREFIX);

const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');

export async function createToken(database: Database, author: Author, request: TokenRequest): Promise<IssuedToken> {
  const secret = SECRET_PREFIX + randomBytes(SECRET_BYTES).toString('hex');
  const roles = unique(request.roles.map((role) => role.toLowerCase()));
  return database.transaction(async (transaction) => {
    const token = await insertToken(transaction, { ...request, roles }, hashOf(secret), author.actor);
    if (!token)
      throw new Refusal(
        409,
        `A token named ${request.name} exists. Revoke it, or choose another name.`,
        'berth.token_exists',
      );
    record(transaction, [{ kind: 'token.created', author, after: journalled(token) }]);
    return { ...token, secret };
  });
}

export function revokeToken(database: Database, author: Author, name: string, dryRun: boolean): Promise<Token> {
  return database.transaction(
    async (transaction) => {
      const token = await deleteToken(transaction, name);
      // The name is not repeated, in case it is a secret given by mistake.
      if (!token) throw new Refusal(404, 'No token has that name.', 'berth.token_not_found');
      record(transaction, [{ kind: 'token.revoked', author, before: journalled(token) }]);
      return token;
    },
    { dryRun },
  );
}

function journalled({ name, roles, project_id, expires_at }: Token): Snapshot<'token.created'> {
  return { name, roles, project_id, expires_at };
}

export type TokenFinder = (secret: string) => Promise<Token | undefined>;

/**
 * Nothing is cached, so a revocation holds on every replica once it commits. Requests that arrive together share
 * a query, which starts after all of them have arrived.
 */
export function createTokenFinder(database: Database): TokenFinder {
  const batcher = new Batcher<string, Token | undefined>(async (hashes) => {
    const tokens = await readTokensByHash(database, unique(hashes));
    return hashes.map((hash) => tokens.get(hash));
  }, LOOKUP_LIMITS);
  return async (secret) => (isApiToken(secret) ? batcher.add(hashOf(secret)) : undefined);
}
