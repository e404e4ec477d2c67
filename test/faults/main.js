// npm run test:faults. docs/guarantees.md says what it shows.
import { Command, InvalidArgumentError } from 'commander';
import { deploy } from './deployment.js';
import { run } from './run.js';
import { summarise } from './summary.js';
import { CHECKS } from './verdicts.js';
import { copyWithoutLock } from './without-lock.js';

function positive(value) {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Use a whole number above 0.');
}

const options = new Command('npm run test:faults --')
  .option('--seed <n>', 'fixes the random choices, but not the timing', positive, 1)
  .option('--operations <n>', 'the least number of writes to send', positive, 10_000)
  .option('--faults <n>', 'how many faults to cause', positive, 12)
  .option('--without-lock', 'test a copy of Berth without the provider row lock, and succeed only if that is noticed')
  .parse()
  .opts();

const undoSteps = [];
const atEnd = (step) => undoSteps.push(step);
let cleaning;

async function undoAll() {
  while (undoSteps.length > 0) await Promise.resolve().then(undoSteps.pop()).catch(console.error);
}

/** PostgreSQL runs detached, so every way out must pass through here. */
async function exit(code) {
  await (cleaning ??= undoAll());
  process.exit(code);
}
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => exit(1));
process.on('uncaughtException', (error) => {
  // Requests fail while their servers are being stopped, which is no news.
  if (!cleaning) console.error(error);
  void exit(1);
});

console.log(`Seed ${options.seed}: at least ${options.operations} operations, and ${options.faults} faults.\n`);
const deployment = await deploy(options.withoutLock ? copyWithoutLock(atEnd) : undefined, atEnd);
const { history, verdicts } = await run(deployment, options);
console.log([...summarise(history), '', ...verdicts.lines(), ''].join('\n'));

let results = Object.values(CHECKS).map((check) => !verdicts.failed(check));
if (options.withoutLock) {
  results = [verdicts.failed(CHECKS.capacity), verdicts.failed(CHECKS.counters)];
  console.log('Without the lock, the checks of capacity and of counters pass only by finding violations.');
}
const failures = results.filter((passed) => !passed).length;
console.log(`${results.length - failures} passed, ${failures} failed`);
await exit(failures === 0 ? 0 : 1);
