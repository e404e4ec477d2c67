// The work of `berth import`, and its report.
import { authenticatedGet, connectToPlacement } from '../../platforms/openstack/placement.ts';
import { readPlacement } from '../../platforms/openstack/read-placement.ts';
import {
  importPlacement,
  SourceRefused,
  type ImportReport,
  type ImportSource,
} from '../../server/operations/transfer/import.ts';
import type { DatabaseLocation } from '../../server/store/connection/connect.ts';
import { Failure } from '../../support/failure.ts';
import { plural } from '../../support/text.ts';
import { withLongProgress } from '../output/progress.ts';
import { printJson, printTable, say, warn } from '../output/print.ts';
import { withDatabase } from './with-database.ts';

const LISTED_REASONS = 50;

export interface ImportOptions extends DatabaseLocation {
  readonly from: string;
  readonly token?: string;
  readonly concurrency: number;
  readonly json?: boolean;
}

export async function runImport(options: ImportOptions): Promise<void> {
  const url = endpointFrom(options.from);
  const placement = await connectToPlacement(url, authenticatedGet(options.token, process.env));
  const source: ImportSource = { url, read: (progress) => readPlacement(placement, options.concurrency, progress) };
  try {
    const report = await withDatabase(options, (database) =>
      withLongProgress('Reading', (progress) => importPlacement(database, source, progress)),
    );
    if (options.json) printJson({ source: url, microversion: placement.microversion, ...report });
    else printReport(report, `${url} at microversion ${placement.microversion}`);
  } catch (error) {
    if (error instanceof SourceRefused) printReasons(error, options);
    throw error;
  }
}

/** Checked here, since commander would repeat a value that may hold a password. */
function endpointFrom(text: string): string {
  if (/^https?:\/\/[^@?#]+$/i.test(text) && URL.canParse(text)) return text.replace(/\/+$/, '');
  throw new Failure('--from must look like https://HOST:PORT/placement, with no user, password or query.');
}

function printReasons({ message, reasons }: SourceRefused, { json }: ImportOptions): void {
  if (json) printJson({ error: message, reasons });
  for (const reason of reasons.slice(0, LISTED_REASONS)) warn(reason);
  if (reasons.length > LISTED_REASONS) warn(`and ${reasons.length - LISTED_REASONS} more, which --json lists`);
}

function printReport(report: ImportReport, source: string): void {
  const counts = [
    plural(report.providers, 'provider'),
    plural(report.consumers, 'consumer'),
    plural(report.allocations, 'allocation'),
    plural(report.custom_classes, 'custom class', 'custom classes'),
    plural(report.custom_traits, 'custom trait'),
  ];
  say(`Imported from ${source}: ${counts.join(', ')}.`);
  const added = [...report.added_standard_classes, ...report.added_standard_traits];
  if (added.length > 0) say(`Added standard names that this release lacks: ${added.join(', ')}.`);
  if (report.usage_differences.length === 0) {
    say("The source's usage equals its allocations everywhere.");
    return;
  }
  say('', "The source's usage differs from the allocations that it shows. Berth counts the allocations.");
  printTable({
    columns: ['provider', 'class', 'source usage', 'allocated'],
    rows: report.usage_differences.map((each) => [each.name, each.resource_class, each.source_usage, each.allocated]),
  });
}
