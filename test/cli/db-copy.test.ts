import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startBerth } from '../support/berth.ts';
import { addConsumer, addProvider, must } from '../support/ledger.ts';
import { pictureOf } from '../support/picture.ts';
import { runBerth } from '../support/process.js';
import { createStore, describeOnPostgres, scratchFolder } from '../support/store.ts';

const copy = (flags, to) => runBerth(['db', 'copy', ...flags, '--to', to, '--json']);
const refusal = (phrase) => ({ code: 1, stderr: expect.stringContaining(phrase) });

test('a bad --to or a missing folder is refused, with no password shown and no folder made', async () => {
  const folder = join(scratchFolder(), 'absent');
  const wrongKind = await copy(['--data-dir', folder], 'mysql://root:hunter2@127.0.0.1/berth');
  expect(wrongKind).toMatchObject(refusal('--to must look like'));
  expect(wrongKind.stderr).not.toContain('hunter2');
  expect(await copy(['--data-dir', folder], 'postgresql://unused')).toMatchObject(refusal('There is no database in'));
  expect(existsSync(folder)).toBe(false);
});

describeOnPostgres('into PostgreSQL', () => {
  // Stands for a table that a later migration adds.
  const LATER_TABLE = `CREATE TABLE "Later one" (
    id bigint GENERATED ALWAYS AS IDENTITY (START 9007199254740993) PRIMARY KEY, next bigint REFERENCES "Later one",
    ratio float8, at timestamptz, body json, hash bytea, roles text[], twice float8 GENERATED ALWAYS AS (ratio * 2) STORED)`;
  let source;
  let target;
  beforeEach(async () => ([source, target] = [await createStore(), await createStore({ migrated: false })]));
  afterEach(() => Promise.all([source.drop(), target.drop()]));

  const addLaterTable = async () => {
    await runBerth(['db', 'migrate', ...target.flags]);
    await Promise.all([source, target].map((store) => store.sql(LATER_TABLE)));
  };

  test('a trial moves from the embedded database with its history and audits, and goes on', async () => {
    const flags = ['--data-dir', scratchFolder()];
    const trial = await startBerth(flags);
    const host = await addProvider(trial.api, { inventories: { VCPU: { total: 100, allocation_ratio: 0.1 + 0.2 } } });
    await addConsumer(trial.api, { [host]: { VCPU: 3 } });
    await trial.cli(['audit']);
    const look = async ({ api, cli }) => ({
      picture: await pictureOf(api),
      events: (await must(api.get('/berth/v1/events'))).events,
      history: await cli(['history', host]),
      audits: await must(api.get('/berth/v1/audits')),
    });
    const before = await look(trial);
    const { next: oldCursor } = await must(trial.api.get('/berth/v1/events'));
    const whileServing = await copy(flags, target.url);
    await trial.stop();
    expect(whileServing).toMatchObject(refusal('Another process has'));

    expect(JSON.parse((await copy(flags, target.url)).stdout).tables).toContainEqual({ name: 'audits', rows: 1 });
    expect(await target.sql('SELECT FROM journal WHERE epoch = journal_epoch()')).toEqual([]);
    const moved = await startBerth(target.flags);
    try {
      expect(await look(moved)).toEqual(before);
      expect((await moved.api.get(`/berth/v1/events?after=${oldCursor}`)).status).toBe(410);
      const { next } = await must(moved.api.get('/berth/v1/events'));
      await addProvider(moved.api, { parent: host });
      const { events } = await must(moved.api.get(`/berth/v1/events?after=${next}`));
      expect(events).toMatchObject([{ kind: 'provider.created', id: before.events.at(-1).id + 1 }]);
    } finally {
      await moved.stop();
    }
    expect(await copy(flags, target.url)).toMatchObject(refusal('The target is not empty: it has rows in'));
  });

  test('any table is copied exactly, whatever the order of its rows and the settings of the databases', async () => {
    await addLaterTable();
    await source.sql(`
      INSERT INTO "Later one" (next, ratio, at, body, hash, roles)
      SELECT 9007199254745491, 0.1::float8 * n, '2026-03-04 05:06:07.123456Z', '{"b": 1.10,  "b": "\\u0000é"}', '\\x00ff',
        ARRAY['a,"b', NULL] FROM generate_series(1, 4499) AS n;
      INSERT INTO "Later one" (body) VALUES ('null')`);
    const read = (store) => store.sql('SELECT later::text FROM "Later one" AS later ORDER BY id');
    const keys = (store) =>
      store.sql("SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' ORDER BY 1");
    const odd = encodeURIComponent('-c extra_float_digits=-3 -c DateStyle=SQL,DMY -c TimeZone=Asia/Kolkata');
    expect(await copy(['--database-url', `${source.url}?options=${odd}`], target.url)).toMatchObject({ code: 0 });
    expect(await read(target)).toEqual(await read(source));
    expect(await keys(target)).toEqual(await keys(source));
    expect(await target.sql('INSERT INTO "Later one" DEFAULT VALUES RETURNING id')).toEqual([
      { id: '9007199254745493' },
    ]);
  });

  test('a copy that differs from the original is rolled back', async () => {
    await addLaterTable();
    await source.sql(`INSERT INTO "Later one" (ratio) VALUES (1); INSERT INTO traits (name) VALUES ('CUSTOM_A')`);
    await target.sql(`
      CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.ratio = 2; RETURN NEW; END';
      CREATE TRIGGER spoil BEFORE INSERT ON "Later one" FOR EACH ROW EXECUTE FUNCTION spoil()`);
    expect(await copy(source.flags, target.url)).toMatchObject(refusal('the copy of "Later one" differed'));
    expect(await target.sql('SELECT FROM traits')).toEqual([]);
  });

  test('each wrong source or target is refused by name', async () => {
    expect(await copy(source.flags, `${source.url}?application_name=other`)).toMatchObject(
      refusal('that is being copied'),
    );
    expect(await copy(source.flags, `${target.url}_absent`)).toMatchObject(refusal('Cannot use the target database'));
    expect(await copy(['--database-url', `${source.url}_absent`], target.url)).toMatchObject(
      refusal('Check --database-url'),
    );
    expect(await copy(target.flags, source.url)).toMatchObject(refusal('The source is not a Berth database'));

    await target.sql('CREATE TABLE invoices ()');
    expect(await copy(source.flags, target.url)).toMatchObject(refusal('it has the tables invoices'));
    expect(await target.sql("SELECT FROM pg_tables WHERE schemaname = 'public'")).toHaveLength(1);

    await target.sql('DROP TABLE invoices');
    await source.sql(LATER_TABLE);
    expect(await copy(source.flags, target.url)).toMatchObject(refusal('differ in "Later one"'));
    await source.sql('DELETE FROM knex_migrations WHERE id > 1');
    expect(await copy(source.flags, target.url)).toMatchObject(refusal('Run "berth db migrate" on it first'));
  });
});
