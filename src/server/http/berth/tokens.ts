import type { Identity, TokenRequest } from '../../../core/access/api-token.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { createToken, listTokens, revokeToken } from '../../operations/tokens.ts';
import { answer, route } from '../route.ts';
import { limitOf, pageOf } from './paging.ts';

export const tokenRoutes = [
  route('GET /berth/v1/whoami', 'berth:whoami', ({ guard, caller }) => {
    const { userId, scope, projectId, roles } = caller;
    const rules = guard.rules.passedBy(caller);
    const body: Identity = { auth: guard.mode, user_id: userId, scope, project_id: projectId, roles, rules };
    return Promise.resolve({ body });
  }),

  route('POST /berth/v1/tokens', 'berth:tokens:create', async ({ service, guard, author, body }) => {
    // Otherwise anyone who reached a trial could leave behind a token that works once it is locked down.
    if (!guard.takesApiTokens) {
      throw new Refusal(
        409,
        `This server runs with --auth ${guard.mode}, and without --accept-api-tokens it issues no tokens. To make one ahead of a switch, ` +
          'run "berth token create" with --database-url or --data-dir.',
        'berth.tokens_not_in_use',
      );
    }
    return { status: 201, body: await createToken(service.database, author, body<TokenRequest>()) };
  }),

  route('GET /berth/v1/tokens', 'berth:tokens:list', async (call) => {
    const query = call.query();
    const tokens = await listTokens(call.service.database, query.last('marker') ?? '', limitOf(query) + 1);
    const { items, next } = pageOf(tokens, limitOf(query), ({ name }) => name);
    return { body: { tokens: items, next } };
  }),

  route('DELETE /berth/v1/tokens/{name}', 'berth:tokens:revoke', async (call) =>
    answer(call, await revokeToken(call.service.database, call.author, call.param('name'), call.dryRun)),
  ),
];
