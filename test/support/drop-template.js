import { rmSync } from 'node:fs';
import { dropDatabase, serverUrl } from './postgres.js';

export default async function dropTemplate() {
  rmSync(process.env.BERTH_TEST_SCRATCH, { recursive: true, force: true });
  if (serverUrl) await dropDatabase(process.env.BERTH_TEST_TEMPLATE);
}
