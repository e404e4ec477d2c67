import * as fc from 'fast-check';
import { secretsIn } from '../../src/executor/secrets.ts';
import { Tail } from '../../src/executor/tail.ts';

function tailOf(text, secrets, chunkBytes = 1000) {
  const [tail, bytes] = [new Tail(secrets), Buffer.from(text)];
  for (let at = 0; at < bytes.length; at += chunkBytes) tail.add(bytes.subarray(at, at + chunkBytes));
  return tail.text();
}

test('no part of a secret shows, wherever the chunks and the cut fall', () => {
  const secret = 'SÉCRET'.repeat(9);
  const cases = [
    fc.constantFrom('.', '€', '😀'),
    fc.integer({ min: 4020, max: 4100 }),
    fc.integer({ min: 7, max: 999 }),
  ];
  fc.assert(
    fc.property(...cases, (filler, length, chunkBytes) => {
      const text = tailOf(secret.repeat(400) + filler.repeat(length / filler.length), [secret], chunkBytes);
      expect(text).not.toMatch(/[A-ZÉ]/);
      expect(text.length).toBeLessThanOrEqual(4096);
    }),
  );
});

test('a cut through a surrogate pair leaves well-formed text', () => {
  expect(tailOf(`${'😀'.repeat(3000)}.`, [])).toBe(`\uFFFD${'😀'.repeat(2047)}.`);
});

test('secrets are known by their names, line by line', () => {
  const env = { api_key: 'first\r\nsecond\n', PWD: '/home', OS_AUTH_URL: 'http://keystone:5000/v3', USE_TOKEN: 'no' };
  expect(secretsIn(env, 'token')).toEqual(['token', 'first', 'second']);
});
