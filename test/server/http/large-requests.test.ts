// What is done with requests near the limits. How long they keep others waiting is the benchmark's to measure.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import * as fc from 'fast-check';
import { parseInPieces } from '../../../src/server/http/json-pieces.ts';
import { fileWith } from '../../support/audits.ts';
import { useBerth } from '../../support/berth.ts';
import { finish } from '../../support/fleets.ts';
import { addProvider, claimBody, must } from '../../support/ledger.ts';

const berth = useBerth();
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const outcomeOf = (read) => {
  try {
    return JSON.stringify(read());
  } catch {
    return 'refused';
  }
};

test('a text that is parsed in pieces, damaged or not, gives what JSON.parse gives', () => {
  const odd = fc.constantFrom({ ['__proto__']: [1, 2] }, { 'a:"b,': '\\"]' }, [[], {}, [[]]]);
  const text = fc.tuple(fc.array(fc.oneof(fc.jsonValue({ maxDepth: 4 }), odd)), fc.constantFrom(0, 1, 9));
  const damage = fc.tuple(
    fc.nat(),
    fc.nat(1),
    fc.constantFrom('', '', ',', ':', '"', '[', ']', '{', '}', ' '.repeat(30), '\\', '\ufeff'),
  );
  fc.assert(
    fc.property(text, damage, fc.integer({ min: 2, max: 40 }), ([value, indent], [at, cut, added], pieceBytes) => {
      const whole = JSON.stringify(value, null, indent);
      const bytes = Buffer.from(whole.slice(0, at % whole.length) + added + whole.slice((at % whole.length) + cut));
      expect(outcomeOf(() => finish(parseInPieces(bytes, pieceBytes)))).toBe(
        outcomeOf(() => JSON.parse(bytes.toString())),
      );
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test.each([
  ['nesting', '['.repeat(16e6), 400, 'nested more than 32 levels'],
  ['keys', `{${numbered(100_001, (index) => `"${index}x":0`).join()}}`, 413, 'more than 100000 keys'],
  ['text', `{"a":"${'x'.repeat(9e6)}"}`, 413, 'more than 8388608 bytes'],
])('a body with too much %s is refused with the limit', async (_, body, status, words) => {
  expect(await berth.api.post('/berth/v1/audits', body)).toMatchObject({
    status,
    detail: expect.stringContaining(words),
  });
});

test('a long list is checked to its end, and a long answer arrives whole', async () => {
  const owners = numbered(5000, () => randomUUID());
  const audit = (list) => berth.api.post('/berth/v1/audits', { owners: list, owners_as_of: new Date().toISOString() });
  expect((await audit(owners.with(4321, { uuid: 'x' }))).detail).toContain('owners[4321].uuid');
  expect((await audit(owners.with(4321, 'a\0'))).detail).toContain("field 'owners.4321'");
  expect((await must(audit(owners))).findings.map(({ consumer }) => consumer)).toEqual(owners);
});

test('uploads that have stalled give up their turn', async () => {
  const headers = { 'x-auth-token': 'admin', 'content-type': 'application/json', 'content-length': 2e6 };
  const stalled = numbered(2, () => request(`${berth.url}/berth/v1/audits`, { method: 'POST', headers }));
  for (const each of stalled) each.on('error', () => {}).write('{');
  const answers = await Promise.all(stalled.map((each) => once(each, 'response')));
  expect(answers.map(([{ statusCode }]) => statusCode)).toEqual([408, 408]);
  await must(berth.api.post('/berth/v1/audits', `{${' '.repeat(2e6)}}`));
});

test('a limit with too many digits for a number is refused', async () => {
  expect((await berth.api.get(`/berth/v1/consumers?limit=${'9'.repeat(400)}`)).status).toBe(400);
});

test('too many claims in one are refused with the limit', async () => {
  const body = Object.fromEntries(numbered(10_001, () => [randomUUID(), claimBody({ [randomUUID()]: { VCPU: 1 } })]));
  expect(await berth.api.post('/allocations', body)).toMatchObject({
    status: 413,
    detail: expect.stringContaining('20000'),
  });
});

test('a policy of many tiers is checked, and one of too many terms is refused', async () => {
  const rules = (count, tier) =>
    numbered(count, (rule) => ({
      name: `r${rule}`,
      kind: 'locate',
      select: 'app',
      tiers: [...numbered(31, (index) => tier(rule, index)), 'room=a'],
    }));
  const check = (list) => berth.api.put('/berth/v1/policy?dry_run=true', { rules: list });
  expect((await check(rules(300, (rule, index) => `room=${rule}-${index}`))).status).toBe(200);
  expect((await check(rules(1000, () => 'a,b'))).detail).toContain('more than 40000 terms');
});

test('headroom ends on inventories that are as good as endless', async () => {
  const inventories = { VCPU: { total: 8, allocation_ratio: 3e38 } };
  await addProvider(berth.api, { inventories, parent: await addProvider(berth.api, { inventories }) });
  expect((await must(berth.api.get('/berth/v1/headroom?resources=VCPU:1'))).count).toBeGreaterThan(1e39);
});

const merges = (count, each) =>
  `x-0: &m0 {labels: {a: b}}\n${numbered(count, (index) => `x-${index + 1}: &m${index + 1} {<<: ${each(`*m${index}`)}}\n`).join('')}hosts: [{name: merged, <<: *m${count}}]\n`;

test.each([
  ['6,000 chained merges', merges(6000, (alias) => alias), 1, 'nested more than 100 levels'],
  ['merges that fan out', merges(30, (alias) => `[${Array(9).fill(alias).join()}]`), 0, ''],
  ['6,000 nested lists', `hosts: ${'['.repeat(6000)}${']'.repeat(6000)}`, 1, 'line 1'],
  [
    'lists of lists to merge',
    `x-0: &s0 [{}]\n${numbered(30, (index) => `x-${index + 1}: &s${index + 1} [*s${index}, *s${index}]\n`).join('')}<<: *s30`,
    1,
    'more than 5000000 values',
  ],
])('a file with %s is read or refused in one line', async (_, text, code, words) => {
  const { code: actual, stderr } = await berth.cli(['apply', fileWith(text), '--dry-run']);
  expect([actual, stderr, stderr.split('\n').length <= 2]).toEqual([code, expect.stringContaining(words), true]);
});

test('the probes answer HEAD', async () => {
  for (const path of ['/healthz', '/readyz'])
    expect((await fetch(berth.url + path, { method: 'HEAD' })).status).toBe(200);
});
