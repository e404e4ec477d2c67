// A database of the test's own, of whichever kind this run uses.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { createDatabase, dropDatabase, runSql, serverUrl } from './postgres.js';
import { NODE_FLAGS } from './process.js';
import { scratchFolder } from './scratch.ts';

const { BERTH_TEST_SCRATCH: scratch, BERTH_TEST_TEMPLATE: template } = process.env;

const EMBEDDED_SQL = `
  const { PGlite } = await import('@electric-sql/pglite');
  const engine = await PGlite.create(process.argv[1]);
  console.log(JSON.stringify((await engine.exec(process.argv[2])).at(-1).rows));
  await engine.close();`;

/** For tests that need several connections, which the embedded database lacks. */
export const describeOnPostgres = serverUrl ? describe : describe.skip;

export { scratchFolder };

export async function createStore({ migrated = true } = {}) {
  if (serverUrl) {
    const name = `berth_test_${randomBytes(6).toString('hex')}`;
    const url = await createDatabase(name, migrated ? template : undefined);
    return { url, flags: ['--database-url', url], sql: (sql) => runSql(url, sql), drop: () => dropDatabase(name) };
  }
  const folder = scratchFolder();
  // With a thousand files, cp takes a third of the time that Node does.
  if (migrated) execFileSync('cp', ['-R', `${join(scratch, template)}/.`, folder]);
  return {
    flags: ['--data-dir', folder],
    /** Only while no server has the folder open. */
    sql: async (sql) =>
      JSON.parse(
        execFileSync(process.execPath, [
          ...NODE_FLAGS,
          '--input-type=module',
          '-e',
          EMBEDDED_SQL,
          join(folder, 'pgdata'),
          sql,
        ]),
      ),
    drop: async () => execFileSync('rm', ['-r', folder]),
  };
}
