import { Client } from 'pg';

/** A server on which the tests may create databases. Without it they use the embedded database. */
export const serverUrl = process.env.BERTH_TEST_DATABASE_URL;

export async function runSql(url, sql, values) {
  const client = new Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

export async function createDatabase(name, template = 'template1') {
  await runSql(serverUrl, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  return Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
}

export async function dropDatabase(name) {
  await runSql(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
}
