import { Refusal } from '../../../core/ledger/refusal.ts';
import { createToken, listTokens, revokeToken } from '../../operations/tokens.ts';
import { markDryRun, operation } from './operation.ts';
import { pageOf } from './paging.ts';

export const tokenRoutes = [
  operation('whoami', ({ guard, caller }) => {
    const { userId, scope, projectId, roles } = caller;
    const rules = guard.rules.passedBy(caller);
    return Promise.resolve({ auth: guard.mode, user_id: userId, scope, project_id: projectId, roles, rules });
  }),

  operation('createToken', ({ service, guard, author, body }) => {
    // Otherwise anyone who reached a trial could leave behind a token that works once it is locked down.
    if (guard.takesApiTokens) return createToken(service.database, author, body);
    const detail = `This server authenticates by ${guard.mode} alone, so it issues no tokens.`;
    throw new Refusal(409, detail, 'berth.tokens_not_in_use');
  }),

  operation('listTokens', async ({ service, query: { marker = '', limit } }) => {
    const { items, next } = pageOf(await listTokens(service.database, marker, limit + 1), limit, ({ name }) => name);
    return { tokens: items, next };
  }),

  operation('revokeToken', async ({ service, author, path, dryRun }) =>
    markDryRun(dryRun, await revokeToken(service.database, author, path.name, dryRun)),
  ),
];
