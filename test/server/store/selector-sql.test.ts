// Lists pick consumers in SQL, while rules and the check under the locks pick them in memory.
import * as fc from 'fast-check';
import { selectsConsumer } from '../../../src/core/labels/selection.ts';
import { parseSelector } from '../../../src/core/labels/selector.ts';
import { useBerth } from '../../support/berth.ts';
import { addProvider, claim, must } from '../../support/ledger.ts';
import { anyText, quoted } from '../../support/selectors.ts';

const berth = useBerth();
const seeded = { seed: 1, numRuns: 400 };
const LABEL_KEYS = ['app', 'constructor'];
const HOSTS = ['a', 'a%', '_\\'];
const consumers = [];

const listed = async (query) =>
  (await must(berth.api.get(`/berth/v1/consumers?${new URLSearchParams(query)}`))).consumers.map(({ uuid }) => uuid);
const uuidsWhere = (test) => consumers.filter(test).map(({ uuid }) => uuid);

beforeAll(async () => {
  const providers = {};
  for (const name of HOSTS) providers[name] = await addProvider(berth.api, { name, inventories: { VCPU: 100 } });
  const pool = await addProvider(berth.api, {
    name: 'A',
    inventories: { DISK_GB: 100 },
    traits: ['MISC_SHARES_VIA_AGGREGATE'],
  });
  const anyConsumer = fc.record({
    projectId: anyText.filter(Boolean),
    type: fc.constantFrom('A', 'A_', null),
    labels: fc.dictionary(fc.constantFrom(...LABEL_KEYS), anyText),
    hosts: fc.subarray(HOSTS),
  });
  for (const drawn of fc.sample(anyConsumer, { seed: 1, numRuns: 60 })) {
    const uuid = `aaaaaaaa-0000-4000-8000-0000000000${10 + consumers.length}`;
    const holdings = Object.fromEntries(drawn.hosts.map((name) => [providers[name], { VCPU: 1 }]));
    const fields = { project_id: drawn.projectId, consumer_type: drawn.type ?? undefined };
    await must(claim(berth.api.at(drawn.type ? 39 : 37), uuid, { ...holdings, [pool]: { DISK_GB: 1 } }, fields));
    await must(berth.api.patch(`/berth/v1/consumers/${uuid}`, { labels: drawn.labels }));
    consumers.push({ uuid, ...drawn, hosts: drawn.hosts.map((name) => ({ root: { name, labels: {} } })) });
  }
});

test('a selector picks the same consumers in SQL as in memory', async () => {
  const anyKey = fc.constantFrom(...LABEL_KEYS, 'toString', '@name', '@project', '@type', '@host');
  const anyPiece = fc.oneof(anyText, fc.constantFrom('', 'unknown', ...HOSTS, consumers[0].uuid.toUpperCase()));
  const anyValue = fc.array(anyPiece, { minLength: 1, maxLength: 3 }).map(quoted);
  const anyTest = fc.oneof(
    anyValue.map((value) => `=${value}`),
    anyValue.map((value) => `!=${value}`),
    fc.array(anyValue, { minLength: 1, maxLength: 6 }).map((values) => ` in (${values.join()})`),
  );
  const anyTerm = fc.oneof(
    { weight: 4, arbitrary: fc.tuple(anyKey, anyTest) },
    { weight: 1, arbitrary: fc.tuple(fc.constantFrom('', '!'), anyKey) },
  );
  let partial = 0;
  const property = fc.asyncProperty(fc.array(anyTerm, { minLength: 1, maxLength: 2 }), async (terms) => {
    const select = terms.map((parts) => parts.join('')).join();
    const expected = uuidsWhere((each) => selectsConsumer(parseSelector(select, 'consumers'), each, each.hosts));
    expect(await listed({ select })).toEqual(expected);
    if (expected.length > 0 && expected.length < consumers.length) partial++;
  });
  await fc.assert(property, seeded);
  // Selectors that pick all or none would agree too easily.
  expect(partial).toBeGreaterThan(50);
});

test('a search finds plain text in any case, in a list and in a change alike', async () => {
  const property = fc.asyncProperty(anyText, async (search) => {
    const expected = uuidsWhere(({ uuid, projectId, labels }) =>
      [uuid, projectId, ...Object.values(labels)].some((text) => text.toLowerCase().includes(search.toLowerCase())),
    );
    expect(await listed({ search })).toEqual(expected);
    const request = { kind: 'consumers', select: '@name=*', search, labels: { found: '' }, dry_run: true };
    expect((await must(berth.api.post('/berth/v1/labels', request))).changed.map(({ uuid }) => uuid)).toEqual(expected);
  });
  await fc.assert(property, { ...seeded, numRuns: 200 });
});
