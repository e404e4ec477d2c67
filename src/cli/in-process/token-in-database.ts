// The first token, made without a server: whoever can write to the database is an admin already.
import type { IssuedToken, TokenRequest } from '../../api/schemas.ts';
import { Refusal } from '../../core/ledger/refusal.ts';
import { descriptionOf, jsonSchemaOf } from '../../support/openapi.ts';
import { checkJson } from '../../server/http/validation.ts';
import { createToken } from '../../server/operations/tokens.ts';
import type { DatabaseLocation } from '../../server/store/connection/connect.ts';
import { migrate } from '../../server/store/connection/migrations.ts';
import { Failure } from '../../support/failure.ts';
import { withDatabase } from './with-database.ts';

export async function createInDatabase(location: DatabaseLocation, request: TokenRequest): Promise<IssuedToken> {
  try {
    checkJson(
      jsonSchemaOf(descriptionOf('berth.yaml').operation('POST', '/berth/v1/tokens', 0)!.requestBody)!,
      request,
    );
    return await withDatabase(location, async (database) => {
      await migrate(database);
      return createToken(database, { actor: 'berth', requestId: null }, request);
    });
  } catch (error) {
    throw error instanceof Refusal ? new Failure(error.message) : error;
  }
}
