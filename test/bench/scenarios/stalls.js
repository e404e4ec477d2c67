// The largest requests that the limits allow, and some just past them. Each must be done or refused while /healthz answers.
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../client.js';
import { withBerth, withDatabase } from '../own-berth.js';
import { progress } from '../report.js';
import { LARGE_REQUESTS } from './large-requests.js';

const HEAP_MEBIBYTES = 1024;
const PROBE_EVERY_MS = 10;

export const stalls = {
  name: 'stalls',
  about: `how long the largest requests keep /healthz waiting, with a heap of ${HEAP_MEBIBYTES} MiB`,
  async run(options) {
    const rows = [];
    const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MEBIBYTES}` };
    for (const requests of LARGE_REQUESTS) {
      await withDatabase(options.databaseUrl, (databaseUrl) =>
        withBerth(databaseUrl, options.serveFlags, (berth) => requests(berth.api, timerFor(berth, rows)), env),
      );
    }
    return [{ title: 'stalls', rows }];
  },
};

/** The body is made before the clock starts, and the answer read after it stops, so this process delays no probe. */
function timerFor({ api, memory }, rows) {
  const prober = connect(api.url);
  return async (request, expected, line, body) => {
    const [method, path] = line.split(' ');
    const bytes = body && Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
    const [waits, asked] = [[], api.send(method, path, { body: bytes })];
    const probing = async () => {
      do waits.push((await prober.send('GET', '/healthz')).ms);
      while (await Promise.race([asked.then(() => false), sleep(PROBE_EVERY_MS, true)]));
    };
    const [{ status, ms, text }] = await Promise.all([asked, probing()]);
    if (status !== expected) throw new Error(`${request} gave ${status}, not ${expected}: ${text.slice(0, 300)}`);
    const { peakMebibytes } = await memory();
    rows.push({ request, status, ms, longestProbeMs: Math.max(...waits), peakMebibytes });
    progress(
      Object.values(rows.at(-1))
        .map((value) => (typeof value === 'number' ? Math.round(value) : value))
        .join(', '),
    );
    return text && JSON.parse(text);
  };
}
