import * as fc from 'fast-check';
import { withDocument } from '../../src/cli/files/with-document.ts';
import { yamlOf } from '../../src/cli/output/print-document.ts';
import { fileWith } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { addProvider, must } from '../support/ledger.ts';

const berth = useBerth();
const output = async (args, input) => {
  const { code, stdout, stderr } = await berth.cli(args, { input });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
};
const empty = () => must(berth.api.put('/berth/v1/fleet?prune=true', { hosts: [] }));

test('the example is previewed, applied, changed, exported and pruned', async () => {
  expect(await output(['apply', 'examples/fleet.yaml', '--why-run'])).toContain('6 created. This was a dry run');
  expect(await output(['apply', 'examples/fleet.yaml'])).toMatch(/^created {4}n1\n[^]*\n6 hosts: 6 created.\n$/);
  expect(
    await output(
      ['apply', '-', '--prune', '--select', 'room in (a,b)'],
      'hosts:\n- name: n1\n  labels: {rack: 01}\n- name: n[2-3]',
    ),
  ).toBe(
    'changed    n1\n             + label rack=01\nidentical  n2\nidentical  n3\nremoved    n4\n4 hosts: 1 changed, 2 identical, 1 removed.\n',
  );
  expect(await output(['apply', '-'], await output(['export']))).toContain('5 hosts: 5 identical.');
  const { hosts } = JSON.parse(await output(['export', '--json', '--select', 'room=c']));
  expect(hosts).toMatchObject([
    { name: 'n5', inventories: { VCPU: { total: 32, allocation_ratio: 2 } } },
    { name: 'n6' },
  ]);
});

test("the server's refusal comes with the file, the line and the field", async () => {
  const file = fileWith('hosts:\n  - name: a\n    traits:\n      - CUSTOM_A\n      - HW_CPU_X86_AVX3\n');
  expect(await berth.cli(['apply', file])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(
      `berth: ${file}, line 5: hosts[0].traits[1]: HW_CPU_X86_AVX3 is not a standard trait.`,
    ),
  });
  expect((await berth.cli(['apply', 'absent.yaml'])).stderr).toMatch(/^berth: Cannot read absent.yaml: ENOENT/);
});

test('a template is set, listed, shown as a file and deleted', async () => {
  const file =
    'name: small\nmax-hosts: 3\ninventories: {VCPU: 4}\nchildren:\n- name: "{host}-[a-b]"\n  inventories: {VCPU: 1}';
  expect(await output(['template', 'set', '-'], file)).toBe('Saved template small: 0 of at most 3 hosts started.\n');
  expect(await output(['template', 'list', '--csv'])).toContain('small,0,3,1,VCPU 6,');
  const shown = await output(['template', 'show', 'small']);
  await output(['template', 'set', '-'], shown);
  expect(await output(['template', 'show', 'small'])).toBe(shown);
  expect(await output(['template', 'delete', 'small'])).toBe('Deleted template small.\n');
  expect((await berth.cli(['template', 'set', '-'], { input: 'max_hosts: 1' })).stderr).toContain('line 1: name:');
});

const AWKWARD = [
  '[',
  ']',
  '{host}',
  '\\',
  '1-2',
  '\n',
  '\r',
  '\t',
  ' ',
  '"',
  "'",
  '#',
  ': ',
  '!',
  '*',
  'null',
  '01',
  '1e3',
  'no',
  '---',
  '\u001b',
  '\u202e',
  '\ufeff',
  '\u0085',
];
const character = fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }).filter((text) => text !== '\0');
const anyText = (minLength) =>
  fc.string({ unit: fc.oneof(fc.constantFrom(...AWKWARD), character), minLength, maxLength: 8 });
const anyLabels = fc.dictionary(fc.constantFrom('room', '01', '1.10', 'null', 'true', 'a:', 'constructor'), anyText(0));
const readBack = (document) => withDocument(fileWith(yamlOf(document)), 'fleet', async (read) => read);

test('any text survives printing and reading', async () => {
  const host = fc.record({ name: anyText(1), labels: anyLabels });
  const property = fc.asyncProperty(fc.array(host, { minLength: 20, maxLength: 40 }), async (hosts) => {
    expect(await readBack({ hosts })).toEqual({ hosts });
    expect(yamlOf({ hosts })).not.toMatch(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("any fleet made through Placement's routes is identical to its export, and is made again from it", async () => {
  const { api } = berth;
  const inventory = fc.record(
    {
      total: fc.integer({ min: 5, max: 2 ** 31 - 1 }),
      reserved: fc.nat(5),
      min_unit: fc.integer({ min: 1, max: 9 }),
      max_unit: fc.integer({ min: 1, max: 9 }),
      allocation_ratio: fc.double({ min: 0, max: 1e30, noNaN: true }),
    },
    { requiredKeys: ['total'] },
  );
  const provider = fc.record({
    name: anyText(1),
    parentIndex: fc.nat(8),
    inventories: fc.dictionary(fc.constantFrom('VCPU', 'DISK_GB'), inventory),
    traits: fc.subarray(['COMPUTE_NODE', 'HW_CPU_X86_AVX']),
    aggregates: fc.uniqueArray(fc.uuid(), { maxLength: 2 }),
  });
  const picture = async () => {
    const { hosts } = await must(api.get('/berth/v1/hosts'));
    const details = await Promise.all(hosts.map(({ uuid }) => must(api.get(`/berth/v1/hosts/${uuid}`))));
    const comparable = (each) => [
      each.uuid,
      { ...each, generation: 0, traits: new Set(each.traits), aggregates: new Set(each.aggregates) },
    ];
    return Object.fromEntries(details.flatMap(({ providers }) => providers.map(comparable)));
  };
  const fleets = fc.uniqueArray(provider, { minLength: 1, maxLength: 8, selector: ({ name }) => name });
  const property = fc.asyncProperty(fleets, async (providers) => {
    await empty();
    const uuids = [];
    for (const each of providers) uuids.push(await addProvider(api, { ...each, parent: uuids[each.parentIndex] }));
    const before = await picture();
    const document = await readBack(await must(api.get('/berth/v1/fleet')));
    const { hosts } = await must(api.put('/berth/v1/fleet?prune=true', document));
    expect(hosts.filter(({ outcome }) => outcome !== 'identical')).toEqual([]);
    await empty();
    await must(api.put('/berth/v1/fleet', document));
    expect(await picture()).toEqual(before);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});
