// The variables that say how OpenStack is reached, tried with an audit against a cloud that wants a client certificate.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { useBerth } from '../support/berth.ts';
import { selfSigned } from '../support/certificates.ts';
import { startCloud } from '../support/stand-in-cloud.ts';

const berth = useBerth();
let cloud, proxy, usual;
let tunnels = [];

beforeAll(async () => {
  const [server, client] = [selfSigned(), selfSigned()];
  cloud = await startCloud({ cert: server.cert, key: server.key, ca: client.cert, requestCert: true });
  cloud.servers = [{ id: randomUUID(), status: 'BUILD', flavor: {}, 'OS-EXT-STS:vm_state': 'building' }];
  // It leads to the stand-in cloud alone, whatever it is asked for.
  proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    const upstream = connect(Number(new URL(cloud.url).port), '127.0.0.1', () =>
      socket.write('HTTP/1.1 200 OK\r\n\r\n'),
    );
    pipeline(socket, upstream, socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  usual = { ...cloud.env, OS_CACERT: server.certFile, OS_CERT: client.certFile, OS_KEY: client.keyFile };
});
afterEach(() => ([tunnels, cloud.intercept] = [[], () => undefined]));
afterAll(() => [cloud, proxy].forEach((server) => server.close()));

const audit = (env) => berth.cli(['audit', '--nova'], { env: { ...usual, ...env } });
const fails = (words) => ({ code: 1, stderr: expect.stringContaining(words) });

test.each([
  ['OS_INSECURE in place of the CA', { OS_CACERT: '', OS_INSECURE: 'true' }, { code: 0 }],
  ['no CA', { OS_CACERT: '', OS_INSECURE: 'false' }, fails('Check OS_CACERT')],
  ['a key that is not there', { OS_KEY: '/absent' }, fails('Cannot read OS_KEY')],
  ['a token', { OS_AUTH_TYPE: 'token', OS_TOKEN: 'open sesame', OS_PASSWORD: 'unused' }, { code: 0 }],
  ['OpenID Connect', { OS_AUTH_TYPE: 'v3oidcpassword' }, fails('OS_AUTH_TYPE=v3oidcpassword is not supported')],
  ['a proxy that is no URL', { HTTPS_PROXY: 'http://user:secret@' }, fails('must look like http://HOST:PORT')],
])('with %s', async (_, env, outcome) => {
  expect(await audit(env)).toMatchObject(outcome);
});

test('HTTPS_PROXY is used, unless NO_PROXY names the host', async () => {
  const HTTPS_PROXY = `127.0.0.1:${proxy.address().port}`;
  for (const NO_PROXY of ['127.0.0.1', 'example.org, 127.0.0.0/8'])
    expect([(await audit({ HTTPS_PROXY, NO_PROXY })).code, tunnels]).toEqual([0, []]);
  // Berth itself is on loopback, so it is reached directly.
  expect([(await audit({ HTTPS_PROXY, HTTP_PROXY: HTTPS_PROXY })).code, new Set(tunnels)]).toEqual([
    0,
    new Set([new URL(cloud.url).host]),
  ]);
});

test('a dropped login and a 503 from Nova are asked again', async () => {
  const faults = { '/v3/auth/tokens': [['drop']], '/servers/detail': [[503, {}]] };
  cloud.intercept = ({ pathname }) => faults[pathname]?.pop();
  expect([(await audit({})).code, Object.values(faults).flat()]).toEqual([0, []]);
});
