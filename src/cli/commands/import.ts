import { Command, Option } from 'commander';
import type { ImportOptions } from '../in-process/import-process.ts';
import { databaseOptions, wholeNumber } from '../options.ts';

export function importCommand(): Command {
  const command = new Command('import').description('copy a running Placement into an empty Berth');
  const options = [
    new Option('--from <url>', "Placement's endpoint, with its prefix if it has one").makeOptionMandatory(),
    // Not BERTH_TOKEN: that is Berth's own, and must not be sent to another service.
    new Option('--token <token>', 'a token for the source; without it, OS_* is used').env('BERTH_IMPORT_TOKEN'),
    new Option('--concurrency <requests>', 'how many requests the source gets at once')
      .argParser(wholeNumber(1, 256))
      .default(8),
    ...databaseOptions(),
    new Option('--json', 'print JSON'),
  ];
  for (const option of options) command.addOption(option);
  return command
    .addHelpText(
      'after',
      '\nExamples:\n  berth import --from http://127.0.0.1:8780 --token admin\n' +
        '  . admin-openrc && berth import --from https://cloud/placement --database-url postgresql://berth@db/berth',
    )
    .action(async (given: ImportOptions) => {
      // Loaded on demand, so that the other commands start quickly.
      const { runImport } = await import('../in-process/import-process.ts');
      await runImport(given);
    });
}
