import * as fc from 'fast-check';
import { parseOwners } from '../../../src/frontend/owners-file/parse.ts';

const [A, B] = ['aaaaaaaa-0000-4000-8000-000000000001', 'bbbbbbbb-0000-4000-8000-000000000002'];
const hostsIn = (text) => parseOwners(text).owners.map(({ uuid, host }) => [uuid, host]);

test.each([
  ['one a line', `${A}\n${B}\n`],
  ['CRLF, capitals and blank lines', `\r\n${A.toUpperCase()}\r\n\r\n  ${B} \r\n`],
  ['no dashes, and a comment', `# from the scheduler\n${A.replaceAll('-', '')}\n${B}`],
  ["a spreadsheet's column", `"${A}";;\n;;\n"${B}";;\n`],
  ['a header', `ID\n${A}\n${B}\n`],
  ['JSON', JSON.stringify([A, { UUID: B }])],
  ['JSON under "owners"', JSON.stringify({ owners: [A, B] })],
])('a list with %s', (_, text) => {
  expect(hostsIn(text)).toEqual([
    [A, undefined],
    [B, undefined],
  ]);
});

test.each([
  ['commas', `uuid,host\n${A},n1\n${B},n2\n`],
  ['semicolons, a title and empty rows', `Servers, December;\n\nUUID;Host\n${A};n1\n;\n${B};n2\n;\n`],
  ['tabs, and other columns first', `#\tHost\tConsumer UUID\n1\tn1\t${A}\n2\tn2\t${B}`],
  ['a name that starts with #', `name,id,host\n#1,${A},n1\n#2,${B},n2\n`],
  ['a field of several lines', `id,note,host\n${A},"two\nlines",n1\n${B},,n2\n`],
  ['two files joined', `uuid,host\n${A},n1\nuuid,host\n${B},n2\n`],
  [
    'JSON objects',
    JSON.stringify([
      { id: A, Host: 'n1' },
      { uuid: B, host: 'n2' },
    ]),
  ],
])('a table with %s', (_, text) => {
  expect(hostsIn(text)).toEqual([
    [A, 'n1'],
    [B, 'n2'],
  ]);
});

test.each([
  ['', 'lists no owners'],
  ['uuid,host\n', 'lists no owners'],
  ['[]', 'lists no owners'],
  [`${A}\n${B.slice(0, -1)}\n`, 'line 2: "bbbbbbbb-0000-4000-8000-00000000000" is not a UUID'],
  [`${A} ${B}\n`, 'line 1'],
  [`${A}\nuuid\n${B}\n`, 'line 2: "uuid" is not a UUID'],
  [`My servers\n${A}\n`, 'line 1: "My servers" is not a UUID'],
  [`uuid,host\n${A},n1\n,n2\n`, 'line 3: "" is not a UUID'],
  [`uuid,host\n${A},n1,${B},n2\n`, 'line 2 has 4 fields'],
  [`uuid,host\n${A},"n1\n${B},n2"\n`, 'stray quote'],
  [`name,uuid\n"x,${A}\ny",${B}\n`, 'stray quote'],
  [`id,uuid\n${A},${B}\n`, 'could be the owner'],
  [`id,instance_uuid\n${A},${A}\n${B},broken\n`, 'line 3: "broken" is not a UUID'],
  [`uuid,host\n${A},n1${B}\n`, 'line break missing'],
  [`{"owners": ["${A}"], "owners": ["${B}"]}`, 'appears twice'],
  [`uuid,UUID\n${A},${B}\n`, 'appears twice'],
  [`uuid,host\n${A},n1\n"${B},n2\n`, 'not valid CSV'],
  [`["${A}"]["${B}"]`, 'not valid JSON'],
  [JSON.stringify({ owners: [A], next: B }), 'it has "next"'],
  [JSON.stringify([A, { name: B }]), 'item 2 has none of the fields'],
  [`uuid,resources\n${A},VCPU:two\n`, 'line 2: resources must look like'],
])('%j is refused', (text, cause) => {
  expect(() => parseOwners(text)).toThrow(cause);
});

test('an export of servers is recognised, and its busy servers are left alone', () => {
  const rows = [
    { ID: A, Name: 'a', Status: 'ACTIVE', 'Task State': null, Networks: {}, Host: 'n1' },
    { ID: B, Name: 'b', Status: 'VERIFY_RESIZE', 'Task State': null, Networks: {}, Host: 'n2' },
  ];
  const csv = `"ID","Name","Status","Task State","Networks","Host"\n"${A}","a","ACTIVE","","{}","n1"\n"${B}","b","ACTIVE","migrating","{}","n2"\n`;
  for (const text of [JSON.stringify(rows), csv, csv.toLowerCase()]) {
    expect(parseOwners(text)).toMatchObject({
      isExport: true,
      owners: [{ host: 'n1', in_transition: undefined }, { in_transition: true }],
    });
  }
  for (const text of [`"ID","Host"\n"${A}","n1"`, JSON.stringify([B, { ID: A }])])
    expect(parseOwners(text).isExport).toBe(true);
  expect(parseOwners(`ID,Host\n${A},n1`).isExport).toBe(false);
});

test('damage to a file never loses an owner without a word', () => {
  const uuids = [A, B, 'cccccccc-0000-4000-8000-000000000003'];
  const files = [
    uuids.join('\n'),
    ['uuid,host', ...uuids.map((uuid) => `${uuid},n`)].join('\n'),
    ['name;id', ...uuids.map((uuid) => `"n";${uuid}`)].join('\n'),
  ];
  const anyEdit = fc.tuple(fc.nat(), fc.constantFrom('', '"', ',', ';', '\t', ' ', '\n', '\r', "'"), fc.boolean());
  fc.assert(
    fc.property(fc.constantFrom(...files), fc.array(anyEdit, { maxLength: 3 }), (file, edits) => {
      const text = edits.reduce(
        (current, [at, added, replaces]) =>
          current.slice(0, at % current.length) + added + current.slice((at % current.length) + Number(replaces)),
        file,
      );
      let found = uuids;
      try {
        found = parseOwners(text).owners.map(({ uuid }) => uuid);
      } catch (error) {
        if (!('exitCode' in error)) throw error;
      }
      expect(found).toEqual(uuids);
    }),
    { seed: 1, numRuns: 20_000 },
  );
});
