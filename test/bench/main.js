// `npm run bench`. To add a measurement, see workloads/index.js or scenarios/index.js.
import { connect } from './client.js';
import { compare, measure } from './comparison.js';
import { ensureFleet } from './fleet/through-api.js';
import { interrupt } from './load.js';
import { parseOptions } from './options.js';
import { withOwnTarget } from './own-berth.js';
import { formatSection, progress } from './report.js';

/** One Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const SIGNAL_ECHO_MS = 1000;

async function measureGivenServers(options) {
  const targets = [];
  for (const url of options.url) {
    const api = connect(url, options.token);
    targets.push({ label: url, api, fleet: await ensureFleet(api, options.hosts) });
  }
  return measure(targets, options.workloads, options);
}

async function* runAll(options) {
  if (options.workloads.length > 0) {
    const columns = options.url
      ? await measureGivenServers(options)
      : await withOwnTarget(options, (target) => measure([target], options.workloads, options));
    yield compare(`${options.hosts} hosts`, columns);
  }
  for (const scenario of options.scenarios) yield* await scenario.run(options);
}

let firstSignalMs;
function onSignal() {
  if (firstSignalMs === undefined) {
    firstSignalMs = performance.now();
    progress('Cleaning up. Another signal ends the benchmark at once.');
    interrupt();
  } else if (performance.now() - firstSignalMs > SIGNAL_ECHO_MS) process.exit(1);
}

const options = parseOptions(process.argv);
process.on('SIGINT', onSignal).on('SIGTERM', onSignal);

const sections = [];
try {
  for await (const section of runAll(options)) {
    sections.push(section);
    if (!options.json) console.log(`\n${formatSection(section)}`);
    if (section.errors?.length > 0) process.exitCode = 1;
  }
} catch (error) {
  console.error(`error: ${error.message || error.code}`);
  process.exitCode = 1;
}
if (options.json) console.log(JSON.stringify({ seconds: options.seconds, runs: options.runs, sections }, null, 2));
