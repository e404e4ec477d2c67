import type { Command } from 'commander';
import type { JournalEvent } from '../../api/schemas.ts';
import { BerthError, type BerthClient } from '../../client/client.ts';
import { consumerLabelsIn, describeEvent } from '../../frontend/describe-event.ts';
import { nameOf } from '../../support/labels.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { wholeNumber } from '../options.ts';
import { printList, shortTime, warn, type Table } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

export function historyCommand(): Command {
  return remoteCommand('history', 'show what changed on a provider or a consumer, when, and by whom', {
    isList: true,
    examples: ['berth history node-01', 'berth history 22222222-2222-4222-8222-222222222222 --json'],
  })
    .argument('<subject>', 'the name or the UUID of a provider or a consumer')
    .option('--limit <count>', 'how many of the newest events', wholeNumber(1, 10_000), 100)
    .action(async (subject: string, options: RemoteOptions & { limit: number }) => {
      const events = await eventsAbout(connect(options), subject, options.limit);
      const columns = ['when', 'by', 'event', 'subject', 'change'];
      const tableWith = (subjectOf: (event: JournalEvent) => string | null): Table => ({
        columns,
        rows: events.map((event) => [
          shortTime(event.at),
          event.actor,
          event.kind,
          subjectOf(event) ?? event.providers[0]?.name,
          describeEvent(event),
        ]),
      });
      const [table, csv] = [
        tableWith((event) => event.consumer && nameOf({ uuid: event.consumer, labels: consumerLabelsIn(event) })),
        tableWith(({ consumer }) => consumer),
      ];
      printList(options, { json: { events }, table, csv, empty: 'The journal has nothing about it.' });
      if (events.length === options.limit) warn(`These are the newest ${options.limit} events. --limit shows more.`);
    });
}

/** A UUID is more likely a consumer's, and a name a provider's. */
async function eventsAbout(client: BerthClient, subject: string, limit: number): Promise<readonly JournalEvent[]> {
  const about = async (key: 'consumer' | 'provider'): Promise<readonly JournalEvent[]> =>
    (await client.listEvents({ latest: true, limit, [key]: subject })).events;
  if (canonicalUuid(subject)) {
    const events = await about('consumer');
    return events.length > 0 ? events : about('provider');
  }
  const isUnknown = (error: unknown): boolean => error instanceof BerthError && error.status === 404;
  return about('provider').catch(async (noProvider: unknown) => {
    if (!isUnknown(noProvider)) throw noProvider;
    return about('consumer').catch((error: unknown) => Promise.reject(isUnknown(error) ? noProvider : error));
  });
}
