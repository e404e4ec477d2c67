import { Command, InvalidArgumentError } from 'commander';
import { accessOptions } from '../in-process/access-options.ts';
import type { ServeOptions } from '../in-process/server-process.ts';
import { StopSignals } from '../in-process/stop-signals.ts';
import { databaseOptions, durationWithin, setting, toggle, wholeNumber } from '../options.ts';

export function serveCommand(): Command {
  const command = new Command('serve').description('run the service');
  const options = [
    setting('--port <port>', 'the port to listen on; 0 picks a free one')
      .argParser(wholeNumber(0, 65_535))
      .default(8778),
    setting('--host <address>', 'the address to listen on').default('127.0.0.1'),
    setting('--prefix <path>', 'serve under a path, such as /placement').argParser(parsePrefix).default('', 'none'),
    ...databaseOptions(),
    ...accessOptions(),
    toggle('--randomize-candidates', 'make limit take a random sample of the candidates'),
    setting('--max-in-flight <requests>', 'past this many at once, requests get 503')
      .argParser(wholeNumber(1, 1_000_000))
      .default(4096),
    setting('--journal-days <days>', 'how long events are kept').argParser(wholeNumber(0, 36_500)).default(30),
    setting('--usage-days <days>', 'how long usage over time is kept').argParser(wholeNumber(1, 36_500)).default(400),
    setting('--move-wait <duration>', "how long Nova may take to free a move's source once the step's command is done")
      .argParser(durationWithin('0s', '5m'))
      .default(10, '10s'),
    setting('--standard-traits <names>', 'standard traits that are newer than this release, comma-separated')
      .argParser(parseStandardNames)
      .default([], 'none'),
    setting('--standard-classes <names>', 'standard resource classes that are newer than this release')
      .argParser(parseStandardNames)
      .default([], 'none'),
    setting('--log-level <level>', 'warn leaves out the request log')
      .choices(['error', 'warn', 'info'])
      .default('info'),
  ];
  for (const option of options) command.addOption(option);
  return command
    .addHelpText(
      'after',
      '\nExamples:\n  berth serve\n  berth serve --database-url postgresql://berth@db/berth --auth keystone --prefix /placement',
    )
    .action(async (given: ServeOptions) => {
      const signals = new StopSignals();
      // Loaded on demand, so that the other commands start quickly.
      const { serve } = await import('../in-process/server-process.ts');
      await serve(given, signals);
    });
}

function parsePrefix(value: string): string {
  const segments = value.split('/').filter(Boolean);
  if (segments.every((segment) => /^\w[\w.~-]*$/.test(segment)))
    return segments.map((segment) => `/${segment}`).join('');
  throw new InvalidArgumentError('Use a plain path, such as /placement.');
}

function parseStandardNames(value: string): string[] {
  const names = value.split(/[\s,]+/).filter(Boolean);
  const bad = names.find((name) => !/^(?!CUSTOM_)[A-Z0-9_]{1,255}$/.test(name));
  if (bad === undefined) return names;
  throw new InvalidArgumentError(`${bad} is not a standard name: use A-Z, 0-9 and _, without the CUSTOM_ prefix.`);
}
