// npm run test:faults. docs/reference/guarantees.md says what it shows.
import { Command, InvalidArgumentError, Option } from 'commander';
import { copyWithout, DEFECTS } from './defects.js';
import { deploy } from './deployment.js';
import { run } from './run.js';
import { CHECKS } from './verdicts.js';

function positive(value) {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Use a whole number above 0.');
}

const options = new Command('npm run test:faults --')
  .option('--seed <n>', 'fixes the random choices, but not the timing', positive, 1)
  .option('--operations <n>', 'the least number of writes to send', positive, 6000)
  .option('--faults <n>', 'the least number of faults to cause', positive, 6)
  .addOption(
    new Option(
      '--without <parts...>',
      'test a copy of Berth that lacks these, and succeed only if that is noticed',
    ).choices(Object.keys(DEFECTS)),
  )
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

console.log(`Seed ${options.seed}: at least ${options.operations} operations and ${options.faults} faults.\n`);
const main = options.without && copyWithout(options.without, atEnd);
const mustFail = options.without?.flatMap((part) => DEFECTS[part].breaks);
const { tally, verdicts } = await run(await deploy(main, atEnd), { ...options, main, mustFail, atEnd });
console.log([...tally.lines(), '', ...verdicts.lines(), ''].join('\n'));

const results =
  mustFail?.map((check) => verdicts.failed(check)) ?? Object.values(CHECKS).map((check) => !verdicts.failed(check));
for (const check of mustFail ?? [])
  console.log(`${verdicts.failed(check) ? 'Failed, as it must' : 'DID NOT FAIL'}: ${check}`);
const failures = results.filter((passed) => !passed).length;
console.log(`${results.length - failures} passed, ${failures} failed`);
await exit(failures === 0 ? 0 : 1);
