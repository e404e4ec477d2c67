import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runBerth } from '../../support/process.js';
import { CONSUMERS_PER_HOST, describeFleet, numbered } from '../fleet/plan.js';
import { fillDatabase } from '../fleet/through-sql.js';
import { withBerth, withDatabase } from '../own-berth.js';
import { median } from '../statistics.js';

const SIZES = [10_000, 100_000];
const RUNS = 3;
const ONE_ORPHAN_IN = 100;

export const audit = {
  name: 'audit',
  about: 'the whole `berth audit --owners` command on 10,000 and on 100,000 consumers, of which 1% are orphans',
  async run(options) {
    const rows = [];
    for (const consumers of SIZES) {
      rows.push(
        await withDatabase(options.databaseUrl, (databaseUrl) => measureAudit(databaseUrl, consumers, options)),
      );
    }
    return [{ title: 'audit', rows }];
  },
};

async function measureAudit(databaseUrl, consumers, { serveFlags }) {
  const fleet = describeFleet(consumers / CONSUMERS_PER_HOST, consumers);
  await withBerth(databaseUrl, serveFlags, () => {});
  await fillDatabase(databaseUrl, fleet);
  const owners = numbered(
    consumers,
    (n) => `${fleet.uuid(`consumer-${n}`)},${fleet.prefix}flat-${Math.floor(n / CONSUMERS_PER_HOST)}`,
  );
  const folder = await mkdtemp(join(tmpdir(), 'berth-bench-'));
  const file = join(folder, 'owners.csv');
  try {
    await writeFile(file, ['uuid,host', ...owners.filter((_, n) => n % ONE_ORPHAN_IN !== 0)].join('\n'));
    return await withBerth(databaseUrl, serveFlags, async ({ api, memory }) => {
      const serverIdleMebibytes = (await memory()).residentMebibytes;
      const times = [];
      while (times.length < RUNS) times.push(await timeAudit(api.url, file, consumers / ONE_ORPHAN_IN));
      return {
        consumers,
        medianMs: median(times),
        serverIdleMebibytes,
        serverPeakMebibytes: (await memory()).peakMebibytes,
      };
    });
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function timeAudit(url, file, orphans) {
  const startMs = performance.now();
  const { stdout, stderr } = await runBerth([
    'audit',
    '--url',
    url,
    '--owners',
    file,
    '--min-age',
    '0',
    '--owners-as-of',
    'now',
    '--json',
  ]);
  const ms = performance.now() - startMs;
  const found = stdout && JSON.stringify(JSON.parse(stdout).findings_by_kind);
  if (found !== JSON.stringify({ orphan: orphans })) throw new Error(`Wrong answer from the audit: ${found}${stderr}`);
  return ms;
}
