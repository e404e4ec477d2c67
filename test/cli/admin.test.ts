import { readFileSync, utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileWith, jsonOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { addProvider } from '../support/ledger.ts';
import { scratchFolder } from '../support/store.ts';

const berth = useBerth();
const cwd = scratchFolder();
const owners = join(cwd, 'demo-owners.csv');
const audit = (file, ...flags) => jsonOf(berth, ['audit', '--owners', file, '--min-age', '0', ...flags]);
const consumerCount = async () => (await jsonOf(berth, ['consumers'])).consumers.length;
const PLANTED = { orphan: 2, leftover: 1, missing_allocation: 1, wrong_host: 1, over_capacity: 1, unit_violation: 1 };
let demo;

beforeAll(async () => (demo = await berth.cli(['demo'], { cwd })));

test('the demo prints what to try next, and fills only an empty Berth', async () => {
  expect(demo).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('berth audit --owners demo-owners.csv --min-age 0'),
  });
  expect(await berth.cli(['demo'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already has providers'),
  });
});

test("the troubleshooting guide's commands print what it shows", async () => {
  const sessions = [
    ...readFileSync('docs/guides/troubleshooting.md', 'utf8').matchAll(/```console\n\$ berth (.*)\n([^`]*)```/g),
  ];
  const timeless = (text) =>
    text.replace(/\d{4}-\d\d-\d\dT[\d:]+Z/g, 'TIME').replace(/([Aa]udit( repair)?) \d+/g, '$1 N');
  expect(sessions.length).toBeGreaterThan(3);
  for (const [, line, shown] of sessions) {
    expect(timeless((await berth.cli(line.split(' '), { cwd })).stdout)).toBe(timeless(shown));
  }
});

describe('audit', () => {
  test('finds the planted faults and exits 3, from a file as Windows saves it and from standard input', async () => {
    const text = readFileSync(owners, 'utf8');
    const saved = `\uFEFFOwners;;\r\n${text.toUpperCase().replaceAll(',', ';').replaceAll('\n', '\r\n\r\n')}`;
    expect(await audit(fileWith(saved))).toMatchObject({ code: 3, findings_by_kind: PLANTED });
    expect(await jsonOf(berth, ['audit', '--owners', '-', '--min-age', '0'], { input: text })).toMatchObject({
      code: 3,
      findings_by_kind: PLANTED,
    });
  });

  test('exits 0 when its scope is clean, and 127 with the nearest names for an unknown provider', async () => {
    expect(await audit(owners, '--resource_provider', 'gpu-02')).toMatchObject({ code: 0, findings: [] });
    expect(await audit(owners, '--resource-provider', 'nod-02')).toMatchObject({
      code: 127,
      stderr: expect.stringContaining('nearest names are node-02'),
    });
  });

  test('by default, and with an old file among several, judges nobody', async () => {
    const old = fileWith(readFileSync(owners));
    utimesSync(old, new Date(0), new Date(Date.now() - 86_400_000));
    expect((await jsonOf(berth, ['audit', '--owners', owners, '--delete'])).counts.too_young).toBe(47);
    expect((await berth.cli(['audit', '--owners', owners, '--resource-provider', 'gpu-02'])).stdout).toContain(
      'No consumer was judged',
    );
    expect((await audit(owners, '--owners', old, '--delete')).counts.too_young).toBe(47);
    expect((await audit(old, '--owners-as-of', 'now')).counts.too_young).toBe(0);
  });

  test.each([
    ['an empty file', () => fileWith('\n'), 'lists no owners'],
    ['a missing file', () => join(cwd, 'none'), 'no such file'],
    ['UTF-16', () => fileWith(Buffer.from(readFileSync(owners, 'utf8'), 'utf16le')), 'not UTF-8'],
    ['a line that is not understood', () => fileWith(`${readFileSync(owners)}Total: 46\n`), 'line 48'],
  ])('%s stops a repair, with the reason', async (_, file, cause) => {
    expect(await audit(owners, '--owners', file(), '--delete')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
    expect(await consumerCount()).toBe(47);
  });

  test('an export of servers only reports, unless it is said to be complete', async () => {
    const rows = readFileSync(owners, 'utf8')
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(','));
    const file = fileWith(JSON.stringify(rows.map(([ID, Host]) => ({ ID, Name: 'vm', Status: 'ACTIVE', Host }))));
    const actions = ({ findings }) => findings.map(({ action }) => action).filter((action) => action !== 'none');
    expect(actions(await audit(file, '--delete'))).toEqual([]);
    expect(await consumerCount()).toBe(47);
    expect(actions(await audit(file, '--owners-complete'))).toEqual(['delete', 'delete', 'trim']);
  });

  test('a stopped repair exits 1, can be carried out later for 4, is listed, and can be undone', async () => {
    const stopped = await audit(owners, '--delete', '--max-deletions', '2');
    expect(stopped).toMatchObject({ code: 1, stderr: expect.stringContaining('the cap is 2') });
    const id = String(stopped.id);
    expect((await berth.cli(['audit', 'repair', id, '--max-deletions', '2'])).code).toBe(1);
    expect((await berth.cli(['audit', 'repair', id, '--project', 'web'])).stderr).toContain('--project does not apply');
    expect((await berth.cli(['audit', 'repair', id])).code).toBe(4);
    expect(await consumerCount()).toBe(45);
    expect((await berth.cli(['audit', 'list', '--csv'])).stdout).toMatch(new RegExp(`^${id},.*,repaired,`, 'm'));
    expect(await berth.cli(['audit', 'undo', id])).toMatchObject({
      code: 0,
      stdout: `Audit ${id}: 3 restored, 0 not restored.\n`,
    });
    expect(await consumerCount()).toBe(47);
  });
});

test('heal gives the owner without an allocation its stated resources', async () => {
  expect((await jsonOf(berth, ['heal', '--owners', owners, '--dry-run'])).results).toMatchObject([
    { outcome: 'would_create', host: 'node-01' },
  ]);
  expect((await berth.cli(['heal', '--owners', owners])).stdout).toContain(
    'created  VCPU 2, MEMORY_MB 4096, DISK_GB 40',
  );
  expect((await audit(owners)).findings_by_kind.missing_allocation).toBeUndefined();
});

test('heal --mend moves the allocation that is on the wrong host, and says how to undo it', async () => {
  const { stdout } = await berth.cli(['heal', '--owners', owners, '--mend']);
  expect(stdout).toMatch(/97 +node-04 +mended/);
  expect((await berth.cli(/audit undo \d+/.exec(stdout)[0].split(' '))).stdout).toContain('1 restored, 0 not');
});

test('explain takes the flags of the openstack client, a query, or a URL, alike', async () => {
  const query = 'resources=VCPU:2,MEMORY_MB:1&resources1=PGPU:1&required1=!HW_NUMA_ROOT';
  const flags = [
    '--resource',
    'VCPU=2',
    '--resource',
    'MEMORY_MB=1',
    '--group',
    '1',
    '--resource',
    'PGPU=1',
    '--forbidden',
    'HW_NUMA_ROOT',
  ];
  for (const args of [flags, [query], [`${berth.url}/allocation_candidates?${query}&limit=1`]]) {
    expect((await jsonOf(berth, ['explain', ...args])).summary).toBe(
      '1 of 11 hosts fit: 1 has no VCPU, 8 have no PGPU for group 1, 1 has too little PGPU for group 1',
    );
  }
});

test('history tells what changed, for a name and for a consumer', async () => {
  expect((await berth.cli(['history', 'node-03', '--limit', '1'])).stdout).toMatch(
    /admin +provider.inventories +node-03 +VCPU allocation_ratio 2 -> 1/,
  );
  const { events } = await jsonOf(berth, ['history', 'cccccccc-0000-4000-8000-000000000092']);
  expect(events.map(({ kind }) => kind)).toEqual(['consumer.created', 'consumer.deleted', 'consumer.created']);
});

test('a hostile name stays text in tables and in CSV, and its host can be retired', async () => {
  const name = '=cmd()/\u001b[2J\n';
  await addProvider(berth.api, { name, inventories: { VCPU: 1 } });
  expect((await berth.cli(['hosts'])).stdout).toContain('=cmd()/\\u001b[2J\\u000a ');
  expect((await berth.cli(['usage', '--by', 'host', '--csv'])).stdout).toContain(
    "\n'=cmd()/\\u001b[2J\\u000a,VCPU,0,1,1,1,0\n",
  );
  expect((await jsonOf(berth, ['host', 'retire', name])).providers).toMatchObject([{ name }]);
});

test('when the server is not there, or the prefix is wrong, it says what to do', async () => {
  const hangsUp = createServer((socket) => socket.resetAndDestroy());
  await once(hangsUp.listen(0, '127.0.0.1'), 'listening');
  const absent = await berth.cli(['hosts', '--url', `http://127.0.0.1:${hangsUp.address().port}`]);
  hangsUp.close();
  expect(absent).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/No answer from.*\n.*berth serve.*BERTH_URL/),
  });
  expect((await berth.cli(['hosts', '--url', `${berth.url}/placement`])).stderr).toContain('prefix');
});

// Last, because the consumers that it puts back are too young for the demo's file.
test('half the file is stopped, as its preview says, and if let through is undone whole', async () => {
  const half = fileWith(readFileSync(owners, 'utf8').split('\n').slice(0, 24).join('\n'));
  const stopped = await audit(half, '--delete');
  const id = String(stopped.id);
  const why = new RegExp(`delete 25 of the 48 consumers judged.* audit repair ${id} --max-deletions 25`);
  expect(stopped).toMatchObject({ code: 1, stderr: expect.stringMatching(why), owners_sources: [{ name: half }] });
  expect((await berth.cli(['audit', 'repair', id, '--dry-run'])).stdout).toMatch(why);
  expect(await audit(half, '--delete', '--max-deletions', '25', '--dry-run')).toMatchObject({
    code: 3,
    dry_run: true,
  });
  expect((await berth.cli(['audit', 'repair', id, '--max-deletions', '25'])).code).toBe(4);
  expect((await berth.cli(['audit', 'undo', id, '--dry-run', '--force'])).stdout).toContain('25 would be restored');
  expect((await berth.cli(['audit', 'undo', id])).stdout).toContain('25 restored, 0 not restored');
});
