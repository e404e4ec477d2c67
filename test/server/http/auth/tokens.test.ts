import { startBerth } from '../../../support/berth.ts';
import { addProvider, times } from '../../../support/ledger.ts';
import { describeOnPostgres, scratchFolder } from '../../../support/store.ts';
import { useBerthWithTokens } from '../../../support/tokens.ts';
import { until } from '../../../support/waiting.ts';

const berth = useBerthWithTokens();
const whoami = (secret, { api } = berth) => api.as({ 'x-auth-token': secret }).get('/berth/v1/whoami');
const cli = (line, secret = berth.secret) => berth.cli(line.split(' '), { env: { BERTH_TOKEN: secret } });

test('the CLI makes, lists and revokes a token, and only its making shows the secret', async () => {
  const { stdout, stderr } = await cli('token create grafana --role Monitor --role moniter --expires-in 90d');
  const secret = stdout.trim();
  expect(secret).toMatch(/^berth_[0-9a-f]{64}$/);
  expect(stderr).toContain('No default rule knows the role moniter.');
  expect((await cli('whoami', secret)).stdout).toMatch(/token:grafana.*\n.*fleet\n.*monitor, moniter/);
  await addProvider(berth.admin, { name: 'seen' });
  expect(await cli('host show seen', secret)).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining('Held by'),
  });
  expect((await cli('token list')).stdout).toMatch(/^grafana +monitor,moniter +- .* token:first .* valid$/m);
  expect((await cli('token create grafana --role admin')).stderr).toContain('A token named grafana exists.');
  expect((await cli('token create mine --role admin', secret)).stderr).toContain('It needs the role admin.');
  expect((await cli(`token revoke ${secret}`)).stderr).toMatch(/^berth: That is a secret\.[^_]*$/);

  expect((await cli('token revoke grafana')).stdout).toBe('Revoked the token grafana.\n');
  expect(await cli('hosts', secret)).toMatchObject({ code: 1, stderr: expect.stringMatching(/revoked.*BERTH_TOKEN/s) });
  const { events } = (await berth.admin.get('/berth/v1/events')).body;
  expect(events.filter(({ kind }) => kind.startsWith('token.'))).toMatchObject([
    { kind: 'token.created', actor: 'berth', after: { name: 'first' } },
    { kind: 'token.created', actor: 'token:first', after: { name: 'grafana', roles: ['monitor', 'moniter'] } },
    { kind: 'token.revoked', before: { name: 'grafana' } },
  ]);
  expect(JSON.stringify(events)).not.toMatch(/[0-9a-f]{64}/);
});

test('a token also goes as a bearer token, and whoami lists its rights', async () => {
  const secret = await berth.issue({ name: 'team', roles: ['reader'], project_id: 'mine' });
  expect((await berth.api.raw('GET', '/berth/v1/whoami', { authorization: `bearer ${secret}` })).body).toEqual({
    auth: 'tokens',
    user_id: 'token:team',
    scope: 'project',
    project_id: 'mine',
    roles: ['reader'],
    rules: ['berth:projects:list', 'berth:usage', 'berth:whoami', 'placement:usages'],
  });
});

test('requests that arrive together each get their own verdict', async () => {
  const secrets = [
    berth.secret,
    await berth.issue({ name: 'other', roles: ['x'] }),
    `berth_${'0'.repeat(64)}`,
    'admin',
  ];
  const answers = await Promise.all([...secrets, ...secrets].map((secret) => whoami(secret)));
  const verdicts = ['token:first', 'token:other', 'Bearer realm="berth"', 'Bearer realm="berth"'];
  expect(answers.map(({ body, headers }) => body.user_id ?? headers['www-authenticate'])).toEqual([
    ...verdicts,
    ...verdicts,
  ]);
});

test('a token expires', async () => {
  const secret = await berth.issue({ name: 'brief', roles: ['admin'], expires_in_seconds: 1 });
  await until(async () => (await whoami(secret)).status === 401);
  expect((await whoami(secret)).detail).toContain('The token expired at');
  expect((await berth.admin.get('/berth/v1/tokens?limit=1')).body).toMatchObject({
    tokens: [{ expired: true }],
    next: 'brief',
  });
});

test.each([
  ['token create a/b --role admin', 'Use up to 64 letters'],
  ['token create a --role ,', "['roles']"],
  ['token create a --role admin --expires-in 0', 'leave the flag out'],
  ['token create a --role admin --url http://127.0.0.1:1', 'but not both'],
])('%s is refused in the database too', async (line, advice) => {
  expect(await cli(`${line} --data-dir ${scratchFolder()}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(advice),
  });
});

describeOnPostgres('on a server', () => {
  test('the database holds no secret', async () => {
    expect(JSON.stringify(await berth.store.sql('TABLE api_tokens'))).not.toContain(berth.secret.slice(-32));
  });

  test('a revocation holds at once on a replica that is busy with the token', async () => {
    const replica = await startBerth([...berth.store.flags, '--auth', 'tokens']);
    const statuses = [];
    for (let round = 0; round < 10; round++) {
      const secret = await berth.issue({ name: 'busy', roles: ['admin'] });
      statuses.push((await whoami(secret, replica)).status);
      const traffic = times(20, () => whoami(secret, replica));
      await berth.admin.delete('/berth/v1/tokens/busy');
      statuses.push((await whoami(secret, replica)).status);
      await traffic;
    }
    await replica.stop();
    expect(statuses).toEqual(Array.from({ length: 10 }, () => [200, 401]).flat());
  });
});
