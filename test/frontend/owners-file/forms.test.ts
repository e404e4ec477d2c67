import { parseOwners } from '../../../src/frontend/owners-file/parse.ts';
import { FORMS } from '../../support/owners-forms.ts';

const [A, B, C] = ['a', 'b', 'c'].map((letter, index) => `${letter.repeat(8)}-0000-4000-8000-00000000000${index + 1}`);
const read = (text) => parseOwners(text).owners.map(({ uuid, host, in_transition }) => [uuid, host, in_transition]);
const COLUMNS = ['uuid', 'host', 'task_state'];
const ROWS = [
  [A, 'n1', null],
  [B, null, null],
  [C, 'n12', 'rebuilding'],
];
const OWNERS = [
  [A, 'n1', undefined],
  [B, undefined, undefined],
  [C, 'n12', true],
];

describe.each(Object.entries(FORMS))('%s', (_, write) => {
  const text = write(COLUMNS, ROWS);

  test('is read, with either line ending, as one column too', () => {
    expect([read(text), read(text.replaceAll('\n', '\r\n'))]).toEqual([OWNERS, OWNERS]);
    expect(read(write(['uuid'], [[A], [B]])).map(([uuid]) => uuid)).toEqual([A, B]);
  });

  test('cut at any byte is refused, or loses only whole owners, or says that the last may be cut', () => {
    for (let end = 0; end < text.length; end++) {
      let owners = [];
      try {
        ({ owners } = parseOwners(text.slice(0, end)));
      } catch (error) {
        if (!('exitCode' in error)) throw error;
      }
      // Where no header gives the width, a first row that is cut has nothing to be compared with.
      for (const [index, { uuid, host, in_transition, may_be_cut }] of owners.length > 1 ? owners.entries() : []) {
        if (may_be_cut || in_transition) expect(uuid).toBe(OWNERS[index][0]);
        else expect([end, uuid, host && OWNERS[index][1], in_transition]).toEqual([end, uuid, host, OWNERS[index][2]]);
      }
    }
  });
});

test.each([
  [
    'psql, with a bar, a quote and a line break in names',
    ` id |                 uuid                 | display_name | host | task_state
----+--------------------------------------+--------------+------+------------
  1 | ${A} | 名|b "x      | n1   |
  2 | ${B} | two         +|      |
    |                                      | lines        |      |
  3 | ${C} | c            | n12  | rebuilding
(3 rows)
`,
  ],
  [
    'psql, wrapped and in Unicode',
    `        uuid        │ host │ task_state
────────────────────┼──────┼────────────
 aaaaaaaa-0000-4000…│ n1   │
…-8000-000000000001 │      │
 bbbbbbbb-0000-4000…│      │
…-8000-000000000002 │      │
 cccccccc-0000-4000…│ n12  │ rebuilding
…-8000-000000000003 │      │
(3 Zeilen)
`,
  ],
  [
    'openstack --fit-width',
    `+---------------------+------+------------+
| ID                  | Host | Task       |
|                     |      | State      |
+---------------------+------+------------+
| aaaaaaaa            | n1   | None       |
| -0000-4000-         |      |            |
| 8000-000000000001   |      |            |
| bbbbbbbb-0000-4000- | None | None       |
| 8000-000000000002   |      |            |
| cccccccc-0000-4000- | n12  | rebuilding |
| 8000-000000000003   |      |            |
+---------------------+------+------------+
`,
  ],
  ['two cells, one after the other', FORMS.mysql(COLUMNS, ROWS.slice(0, 2)) + FORMS.mysql(COLUMNS, ROWS.slice(2))],
  [
    'a repeated Host',
    FORMS.csv(
      [...COLUMNS, 'Host'],
      ROWS.map((row) => [...row, row[1]]),
    ),
  ],
  ...['19" rack', '"open', '"a" b'].map((name) => [
    `tabs, and the name ${name}`,
    FORMS['mysql -B'](
      ['name', ...COLUMNS],
      ROWS.map((row) => [name, ...row]),
    ),
  ]),
  ...['Task State', 'taskState', 'OS-EXT-STS:task_state', 'i.task_state'].map((name) => [
    `the column ${name}`,
    FORMS.csv(['uuid', 'OS-EXT-SRV-ATTR:host', name], ROWS),
  ]),
])('%s', (_, text) => {
  expect(read(text)).toEqual(OWNERS);
});

const [LIVE, MOVING, GONE] = [[[B, 'n1', undefined]], [[B, 'n1', true]], []];
test.each([
  ...['0', 'f', 'false', 'NULL', ''].map((deleted) => [{ deleted }, LIVE]),
  ...['1', '4711', 't', 'True', '2026-01-31 09:00:00'].map((deleted) => [{ deleted }, GONE]),
  [{ deleted: true }, GONE],
  [{ deleted: 0 }, LIVE],
  [{ deleted_at: '2026-01-31 09:00:00' }, GONE],
  [{ deleted_at: '0000-00-00 00:00:00' }, LIVE],
  [{ deleted_at: '2026-01-31 09:00:00', deleted: '0' }, LIVE],
  [{ deleted_at: '2026-01-31 09:00:00', vm_state: 'soft-delete' }, MOVING],
  [{ deleted: '7', vm_state: 'active', task_state: 'deleting' }, GONE],
  [{ deleted: '0', vm_state: 'deleted' }, MOVING],
  [{ vm_state: 'deleted' }, GONE],
  [{ vm_state: 'stopped' }, LIVE],
  [{ vm_state: 'resized' }, MOVING],
  [{ status: 'VERIFY_RESIZE' }, MOVING],
  [{ status: 'running' }, LIVE],
  [{ in_transition: 't', resources: 'NULL', project_id: 'NULL' }, MOVING],
])('a row with %j', (fields, expected) => {
  expect(read(JSON.stringify([A, { uuid: B, host: 'n1', ...fields }])).slice(1)).toEqual(expected);
});

test.each([
  [`uuid,host,task_state\n${A},n1,\n${B},n`, 'line 3 has 2 fields, but the header has 3'],
  [`${A}|n1\n${B}\n`, 'line 2 has 1 field, but line 1 has 2'],
  [FORMS.openstack(COLUMNS, ROWS).replace(/.*\n$/, ''), 'without its closing border'],
  [FORMS.psql(COLUMNS, ROWS).replace(/\(.*/s, ''), 'without its count of rows'],
  [FORMS.psql(COLUMNS, ROWS).replace(/ bbb.*\n/, ''), 'counts 3 rows, but it has 2'],
  [`${FORMS.mysql(COLUMNS, ROWS)}ERROR 2013: Lost connection\n`, 'comes after the end of the table'],
  [FORMS.yaml(COLUMNS, ROWS).replace(/.*\n$/, ''), 'item 3 lacks the task_state'],
  [`${A}\tweb-1\tn1\n`, 'either of the columns 2 ("web-1") and 3 ("n1") could be the host'],
  [`${A}|${B}\n`, 'could be the uuid'],
  [`${A}|n1|0\n${B}|n1|7\n`, 'column 3 ("0") may or may not say who is deleted'],
  [`${A}|web\n${B}|deleted\n`, 'column 2 ("web") may or may not'],
  [`uuid,Host,Host\n${A},n1,n2\n`, 'line 2: the column "host" appears twice, with different values'],
  [`uuid,deleted_at\n${A},NU`, 'line 2: deleted_at must be true, false, a number or a time'],
  [`uuid,deleted\n${A},1\n`, 'only deleted ones'],
])('%j is refused', (text, cause) => {
  expect(() => parseOwners(text)).toThrow(cause);
});

test("the client's table and YAML are exports, and Nova's database is not", () => {
  const kindOf = (text) => ({ ...parseOwners(text), owners: undefined });
  for (const write of [FORMS.openstack, FORMS.yaml])
    expect(kindOf(write(['ID', 'Host'], [[A, 'n1']]))).toEqual({ isNova: true, isExport: true });
  expect(kindOf(FORMS.mysql(['id', ...COLUMNS], [['1', ...ROWS[0]]]))).toEqual({ isNova: true, isExport: false });
});
