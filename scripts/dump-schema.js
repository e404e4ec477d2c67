// Writes db/schema.sql from a database that the migrations have just built. With --check, compares instead.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createDatabase, dropDatabase, serverUrl } from '../test/support/postgres.js';

if (!serverUrl)
  throw new Error('Set BERTH_TEST_DATABASE_URL to a PostgreSQL server on which databases may be created.');
const name = `berth_schema_${process.pid}`;
const url = await createDatabase(name);
try {
  execFileSync(process.execPath, ['dist/cli/main.js', 'db', 'migrate', '--database-url', url]);
  const dump = execFileSync('pg_dump', ['--schema-only', '--no-owner', '--exclude-table=knex_*', url], {
    encoding: 'utf8',
  });
  const statements = dump
    .replace(/^(--|SET |SELECT pg_catalog|\\).*\n/gm, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  const schema = `-- Generated from db/migrations by \`npm run db:schema\`.\n\n${statements}\n`;
  if (!process.argv.includes('--check')) writeFileSync('db/schema.sql', schema);
  else if (readFileSync('db/schema.sql', 'utf8') !== schema)
    throw new Error('db/schema.sql is out of date: run npm run db:schema.');
} finally {
  await dropDatabase(name);
}
