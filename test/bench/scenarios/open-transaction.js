import { Client } from 'pg';
import { compare } from '../comparison.js';
import { withOwnTarget } from '../own-berth.js';
import { measureBaseline, measureUsual } from './baseline.js';

export const openTransaction = {
  name: 'open-transaction',
  about: 'the workloads before and while another connection keeps a transaction open',
  run: (options) =>
    withOwnTarget(options, async (target) => {
      const before = await measureBaseline(target, options);
      const during = await whileTransactionIsOpen(target.databaseUrl, () =>
        measureUsual(target, 'while open', options),
      );
      return [compare('open-transaction: speed', [during, before])];
    }),
};

async function whileTransactionIsOpen(databaseUrl, use) {
  const client = new Client(databaseUrl);
  // A broken connection is reported by the ROLLBACK.
  client.on('error', () => {});
  await client.connect();
  try {
    // The write takes a transaction id, and the snapshot keeps old row versions from being removed.
    await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ');
    await client.query('CREATE TABLE bench_open_transaction AS SELECT count(*) FROM inventories');
    const result = await use();
    await client.query('ROLLBACK').catch((error) => {
      throw new Error(`The transaction did not stay open: ${error.message}`);
    });
    return result;
  } finally {
    await client.end();
  }
}
