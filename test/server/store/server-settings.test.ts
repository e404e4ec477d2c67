// Berth on servers that were not set up for it, reached by URLs that were written for psql.
import { setTimeout as sleep } from 'node:timers/promises';
import { databaseWarnings } from '../../../src/cli/in-process/exposure.ts';
import { startBerth } from '../../support/berth.ts';
import { selfSigned } from '../../support/certificates.ts';
import { startCluster } from '../../support/cluster.js';
import { addConsumer, addProvider, must } from '../../support/ledger.ts';
import { runBerth } from '../../support/process.js';
import { describeOnPostgres } from '../../support/store.ts';

const status = (url) => runBerth(['db', 'status', '--database-url', url]);
const oneLine = (words) => ({ code: 1, stderr: expect.stringMatching(new RegExp(`^berth: .*${words}.*\n$`)) });

test.each([
  ['postgresql://u:secret@127.0.0.1:1,127.0.0.1:2/db', 'several hosts'],
  ['postgresql://u:secret@/db?host=127.0.0.1,127.0.0.2', 'several hosts'],
  ['postgresql://u:secret@127.0.0.1:1/db?sslrootcert=system', 'sslmode=verify-full'],
  ['postgresql://u:secret@127.0.0.1:1/db?sslrootcert=/absent/ca.pem', 'cannot be read'],
  ['postgresql://u:secret@127.0.0.1:1/db?uselibpqcompat=true&sslmode=verify-ca', 'sslrootcert'],
  ['postgresql://u:secret/x@127.0.0.1:1/db', '%2F'],
  ['postgresql://u:secret%ff@127.0.0.1:1/db', '%25'],
  ['postgresql://u:secret@127.0.0.1/db?port=99999', 'port from 1'],
  ['host=127.0.0.1 password=secret', 'must look like'],
])('%s is refused in one line, without its password', async (url, words) => {
  const answer = await status(url);
  expect([answer, answer.stderr.includes('secret')]).toMatchObject([oneLine(words), false]);
});

test.each([
  [{ address: '192.0.2.1' }, ['unencrypted']],
  [{ address: '2001:db8::1', isEncrypted: true }, ['unverified']],
  [{ address: '192.0.2.1', isEncrypted: true, isVerified: true }, []],
  [{ address: '127.0.0.1' }, []],
  [{ address: undefined }, []],
])('a connection with %j gets the warnings %j', (transport, words) => {
  expect(databaseWarnings('postgresql://db/berth', transport)).toEqual(
    words.map((word) => expect.stringContaining(word)),
  );
});

describeOnPostgres('a server with a self-signed certificate and odd defaults', () => {
  let cluster, certificate, address;
  beforeAll(async () => {
    certificate = selfSigned();
    const odd = [
      "DateStyle = 'SQL, DMY'",
      "TimeZone = 'Asia/Kathmandu'",
      'extra_float_digits = -14',
      'idle_session_timeout = 300',
    ];
    const more = [
      "default_transaction_isolation = 'serializable'",
      'standard_conforming_strings = off',
      'IntervalStyle = iso_8601',
    ];
    cluster = await startCluster({ settings: [...odd, ...more] });
    address = `127.0.0.1:${cluster.port}`;
    await cluster.sql("CREATE ROLE berth LOGIN SUPERUSER PASSWORD 'a#b?c'");
    await cluster.sql('CREATE DATABASE other');
  });
  afterAll(() => cluster.remove());

  test('stores and gives back the same values, and keeps its connections', async () => {
    const berth = await startBerth(['--database-url', cluster.url]);
    try {
      const host = await addProvider(berth.api, { inventories: { VCPU: { total: 100, allocation_ratio: 1.15 } } });
      const { created_at: created } = await must(
        berth.api.get(`/berth/v1/consumers/${await addConsumer(berth.api, { [host]: { VCPU: 114 } })}`),
      );
      expect(Math.abs(Date.parse(created) - Date.now())).toBeLessThan(60_000);
      expect((await must(berth.api.get(`/resource_providers/${host}/inventories/VCPU`))).allocation_ratio).toBe(1.15);
      for (const path of ['events', 'consumers?sort=created_at', 'consumers?select=app=a*'])
        await must(berth.api.get(`/berth/v1/${path}`));
      await must(berth.api.post('/berth/v1/audits', {}));
      const backends = () => cluster.sql("SELECT pid FROM pg_stat_activity WHERE application_name = 'berth'");
      const before = await backends();
      await sleep(1000);
      expect(await backends()).toEqual(expect.arrayContaining(before));
    } finally {
      await berth.stop();
    }
  });

  test('is reached by dbname and hostaddr, and says that it has no TLS', async () => {
    const url = `postgresql://postgres@/?dbname=other&hostaddr=127.0.0.1&port=${cluster.port}`;
    expect([(await status(url)).code, (await status(`${cluster.url}?dbname=other`)).code]).toEqual([3, 0]);
    expect(await status(`${cluster.url}?sslmode=prefer`)).toMatchObject(oneLine('sslmode=disable'));
    expect(await status(`${cluster.url}?password=a#b&sslmode=require`)).toMatchObject(oneLine('sslmode=disable'));
  });

  test('that has no schema to create tables in says so in one line', async () => {
    const url = `${cluster.url}?options=-c%20search_path%3Dabsent`;
    expect(await runBerth(['db', 'migrate', '--database-url', url])).toMatchObject(oneLine('no schema'));
  });

  test('in LATIN1 refuses a text that it cannot store', async () => {
    await cluster.sql("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0");
    const berth = await startBerth(['--database-url', `postgresql://postgres@${address}/latin`]);
    const answer = await berth.api.post('/resource_providers', { name: 'łódź' }).finally(() => berth.stop());
    expect(answer).toMatchObject({ status: 400, detail: expect.stringContaining('not UTF8') });
  });

  describe('that wants TLS and a password', () => {
    beforeAll(() => cluster.secure(certificate, 'hostssl all berth 127.0.0.1/32 scram-sha-256'));
    const ask = (query) => status(`postgresql://berth:a#b?c@${address}/postgres?${query}`);

    test.each(['sslmode=require', 'sslmode=verify-full', ''])(
      'refuses "%s", and points to the libpq mode',
      async (query) => {
        expect(await ask(query)).toMatchObject(oneLine('uselibpqcompat=true&sslmode=require'));
      },
    );

    test('connects in that mode, or with the certificate', async () => {
      for (const query of [
        'uselibpqcompat=true&sslmode=require',
        'sslmode=no-verify',
        `sslmode=require&sslrootcert=${certificate.certFile}`,
      ])
        expect([query, await ask(query)]).toMatchObject([query, { code: 0, stderr: '' }]);
    });
  });
});
