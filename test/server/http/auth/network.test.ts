import { randomUUID } from 'node:crypto';
import { Agent, request } from 'undici';
import { useBerth } from '../../../support/berth.ts';
import { selfSigned } from '../../../support/certificates.ts';
import { clientFor } from '../../../support/client.ts';
import { runBerth } from '../../../support/process.js';
import { scratchFolder } from '../../../support/store.ts';

const FORWARDED = { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'berth.test' };
const locationFrom = async ({ api }) =>
  (await api.as(FORWARDED).post('/resource_providers', { name: randomUUID() })).headers.location;

describe('by default', () => {
  const berth = useBerth();

  test.each([
    ['localhost:8778', 200],
    ['LOCALHOST', 200],
    ['[::1]:8778', 200],
    ['rebound.test', 403],
    ['127.0.0.1.rebound.test', 403],
    ['localhost.rebound.test:8778', 403],
  ])('the Host %s gets %i', async (host, status) => {
    for (const path of ['/', '/traits']) expect((await berth.api.as({ host }).get(path)).status).toBe(status);
  });

  test('proxy headers are ignored', async () => {
    expect(await locationFrom(berth)).toContain(berth.url);
  });

  test('no web origin is allowed', async () => {
    const { headers } = await berth.api.as({ origin: 'https://app.test' }).get('/traits');
    expect(headers).not.toHaveProperty('access-control-allow-origin');
  });

  test('no token is issued', async () => {
    const answer = await berth.api.post('/berth/v1/tokens', { name: 'planted', roles: ['admin'] });
    expect(answer).toMatchObject({ status: 409, code: 'berth.tokens_not_in_use' });
  });
});

describe('behind a proxy', () => {
  const berth = useBerth(['--trusted-proxies', '::1, 127.0.0.0/8', '--allow-remote-noauth']);

  test('Location follows its headers, and any Host is served', async () => {
    expect(await locationFrom(berth)).toMatch(/^https:\/\/berth\.test\/resource_providers\//);
    expect((await berth.api.as({ host: 'berth.test' }).get('/traits')).status).toBe(200);
  });
});

describe('with a web origin, and a proxy that is someone else', () => {
  const berth = useBerth(['--cors-origins', 'https://App.test:443/', '--trusted-proxies', '127.0.0.2']);
  const origin = 'https://app.test';

  test('proxy headers are ignored', async () => {
    expect(await locationFrom(berth)).toContain(berth.url);
  });

  test('a preflight needs no token', async () => {
    const asked = { 'access-control-request-method': 'PUT', 'access-control-request-headers': 'x-auth-token' };
    expect(await berth.api.raw('OPTIONS', '/traits/CUSTOM_A', { origin, ...asked })).toMatchObject({
      status: 200,
      headers: { 'access-control-allow-origin': origin, 'access-control-allow-headers': 'x-auth-token' },
    });
  });

  test('that origin alone can read answers, refusals included', async () => {
    expect(await berth.api.raw('GET', '/traits', { origin })).toMatchObject({
      status: 401,
      headers: { 'access-control-allow-origin': origin, vary: 'openstack-api-version, origin' },
    });
    const { headers } = await berth.api.as({ origin: 'https://app.test.other.test' }).get('/traits');
    expect(headers).not.toHaveProperty('access-control-allow-origin');
  });
});

describe('with TLS', () => {
  const { cert, certFile, keyFile } = selfSigned();
  const berth = useBerth(['--tls-cert', certFile, '--tls-key', keyFile]);

  test('plain HTTP is dropped, and Location says https', async () => {
    await expect(clientFor(berth.url.replace('https', 'http')).get('/')).rejects.toThrow(/hang up|ECONNRESET/);
    const { headers, body } = await request(`${berth.url}/resource_classes/CUSTOM_A`, {
      method: 'PUT',
      headers: { 'x-auth-token': 'admin', 'openstack-api-version': 'placement latest' },
      dispatcher: new Agent({ connect: { ca: cert } }),
    });
    await body.dump();
    expect(headers.location).toMatch(/^https:\/\/127/);
  });

  test('the CLI connects only if it trusts the certificate', async () => {
    expect(await berth.cli(['hosts'])).toMatchObject({ code: 1, stderr: expect.stringContaining('SELF_SIGNED') });
    expect((await berth.cli(['hosts', '--ca-file', certFile])).code).toBe(0);
  });

  test.each([
    ['a certificate alone', ['--tls-cert', certFile], 'Give both'],
    ['the files swapped', ['--tls-cert', keyFile, '--tls-key', certFile], 'must be a PEM certificate'],
    ['a missing key', ['--tls-cert', certFile, '--tls-key', `${keyFile}.absent`], '--tls-key names (ENOENT'],
    ['a proxy by name', ['--trusted-proxies', 'haproxy'], 'not an address'],
    ['every origin', ['--cors-origins', '*'], 'not an origin'],
    ['Keystone without a login', ['--auth', 'keystone'], 'OS_AUTH_URL is not set'],
  ])('serve refuses %s', async (_, flags, advice) => {
    const answer = await runBerth(['serve', ...flags], { cwd: scratchFolder() });
    expect(answer).toMatchObject({ code: 1, stderr: expect.stringContaining(advice) });
  });
});
