// The first token, made without a server: whoever can write to the database is an admin already.
import { descriptionOf, jsonSchemaOf } from '../http/description.ts';
import { checkJson } from '../http/validation.ts';
import type { IssuedToken, TokenRequest } from '../model/api-token.ts';
import { Failure } from '../model/failure.ts';
import { Refusal } from '../model/refusal.ts';
import { createToken } from '../operations/tokens.ts';
import type { DatabaseLocation } from '../store/connect.ts';
import { migrate } from '../store/migrations.ts';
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
