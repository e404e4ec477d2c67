// The command line.
import { Command, InvalidArgumentError } from 'commander';
import { CONSUMERS_PER_HOST, MOST_CONSUMERS_PER_HOST, ZONES } from './fleet/plan.js';
import { SCENARIOS } from './scenarios/index.js';
import { USUAL_WORKLOADS, WORKLOADS } from './workloads/index.js';

const EVERYTHING = [...WORKLOADS, ...SCENARIOS];
/** The benchmark chooses the address and the database, and reads the port from the log. */
const RESERVED_SERVE_FLAG = /^--(port|host|database-url|log-level)(=|$)/;

const listing = (entries) => entries.map(({ name, about }) => `  ${name.padEnd(21)}${about}`).join('\n');

const HELP = `
Workloads:
${listing(USUAL_WORKLOADS)}

Workloads that run only when named:
${listing(WORKLOADS.filter(({ onlyByName }) => onlyByName))}

Scenarios, which run only when named and need --database-url:
${listing(SCENARIOS)}

With --url, the benchmark WRITES to the server, through the public API at microversion 1.36.
It creates providers and projects named bench-HOSTS-..., with ${CONSUMERS_PER_HOST} consumers on each flat host,
and leaves them for the next run to reuse. What a workload claims, it releases. Do not point
it at a cloud in use: a scheduler would take these hosts for real ones.

With --database-url, it creates a database on that server, starts Berth from dist/ with default
settings and the request log in a temporary file, and removes all three afterwards.

Every workload checks its answers. The exit status is 1 if one was wrong or could not be had.
Requests that fail under load are counted as failures, and left out of the rate.

Examples:
  npm run bench -- --url http://127.0.0.1:8778 --url http://127.0.0.1:8779 --runs 3
  npm run bench -- --database-url postgresql://postgres@127.0.0.1/postgres --hosts 10000
  npm run bench -- --database-url postgresql://postgres@127.0.0.1/postgres \\
    --only churn --serve-flags "--journal-days 0"`;

export function parseOptions(argv) {
  const command = new Command('npm run bench --')
    .description('Measure Berth, or any server of the Placement API.')
    .option('--url <url>', 'a running server; give two to compare them', addServerUrl)
    .option('--token <token>', 'the X-Auth-Token for --url', 'admin')
    .option('--database-url <url>', 'a PostgreSQL server on which to start Berth', parseDatabaseUrl)
    .option('--serve-flags <flags>', 'more flags for that berth serve, as one argument', parseServeFlags)
    .option('--only <names>', 'workloads or scenarios, comma-separated', parseNames)
    .option('--hosts <count>', 'flat hosts in the fleet', wholeNumber(ZONES, 100_000), 1000)
    .option('--seconds <seconds>', 'how long to measure each workload', decimal(0.1, 600), 5)
    .option('--runs <count>', 'repeat the workloads and report the median', wholeNumber(1, 99), 1)
    .option('--providers <count>', 'providers in scale and rule-change', wholeNumber(ZONES, 1_000_000), 100_000)
    .option('--consumers <count>', 'consumers in scale and rule-change', wholeNumber(ZONES, 10_000_000), 1_000_000)
    .option('--minutes <minutes>', 'how long churn lasts', decimal(0.01, 1440), 10)
    .option('--json', 'print JSON; use npm run --silent to keep npm out of it')
    .addHelpText('after', HELP)
    .showHelpAfterError('See npm run bench -- --help.')
    .parse(argv);
  const { only = USUAL_WORKLOADS, ...given } = command.opts();
  const options = {
    ...given,
    workloads: only.filter((entry) => WORKLOADS.includes(entry)),
    scenarios: only.filter((entry) => SCENARIOS.includes(entry)),
  };
  const conflict = findConflict(options);
  if (conflict) command.error(`error: ${conflict}`);
  return options;
}

function findConflict({ url, databaseUrl, serveFlags, scenarios, providers, consumers }) {
  if (!url === !databaseUrl) return 'Give either --url, for a running server, or --database-url, to start Berth.';
  if (url && scenarios.length > 0) return `${scenarios[0].name} starts its own Berth: use --database-url, not --url.`;
  if (url && serveFlags) return '--serve-flags needs --database-url.';
  if (consumers < providers || consumers > providers * MOST_CONSUMERS_PER_HOST) {
    return `--consumers (${consumers}) must be 1 to ${MOST_CONSUMERS_PER_HOST} times --providers (${providers}).`;
  }
  return undefined;
}

function addServerUrl(value, earlier = []) {
  if (earlier.length === 2) throw new InvalidArgumentError('Give at most two servers.');
  if (/^https?:\/\//.test(value) && URL.canParse(value)) return [...earlier, value];
  throw new InvalidArgumentError('Use a URL such as http://127.0.0.1:8778.');
}

function parseDatabaseUrl(value) {
  if (/^postgres(ql)?:\/\//.test(value) && URL.canParse(value)) return value;
  throw new InvalidArgumentError('Use a URL such as postgresql://postgres@127.0.0.1/postgres.');
}

function parseServeFlags(value) {
  const flags = value.split(/\s+/).filter(Boolean);
  const reserved = flags.find((flag) => RESERVED_SERVE_FLAG.test(flag));
  if (reserved) throw new InvalidArgumentError(`The benchmark depends on its own ${reserved.split('=')[0]}.`);
  return flags;
}

function parseNames(value) {
  return [...new Set(value.split(',').map((name) => name.trim()))].map((wanted) => {
    const entry = EVERYTHING.find(({ name }) => name === wanted);
    if (entry) return entry;
    throw new InvalidArgumentError(`"${wanted}" is none of ${EVERYTHING.map(({ name }) => name).join(', ')}.`);
  });
}

function wholeNumber(least, most) {
  return numberParser('a whole number', /^\d+$/, least, most);
}

function decimal(least, most) {
  return numberParser('a number', /^\d*\.?\d+$/, least, most);
}

function numberParser(kind, pattern, least, most) {
  return (value) => {
    if (pattern.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Use ${kind} from ${least} to ${most}.`);
  };
}
