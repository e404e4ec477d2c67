import type { Command } from 'commander';
import type { JournalEvent } from '../../api/schemas.ts';
import type { BerthClient } from '../../client/client.ts';
import { describeEvent } from '../../frontend/describe-event.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { wholeNumber } from '../options.ts';
import { printList, shortTime, warn } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

export function historyCommand(): Command {
  return remoteCommand('history', 'show what changed on a provider or a consumer, when, and by whom', {
    isList: true,
    examples: ['berth history node-01', 'berth history 22222222-2222-4222-8222-222222222222 --json'],
  })
    .argument('<subject>', "a provider's name or UUID, or a consumer's UUID")
    .option('--limit <count>', 'how many of the newest events', wholeNumber(1, 10_000), 100)
    .action(async (subject: string, options: RemoteOptions & { limit: number }) => {
      const events = await eventsAbout(connect(options), subject, options.limit);
      const rows = events.map((event) => [
        shortTime(event.at),
        event.actor,
        event.kind,
        event.consumer ?? event.providers[0]?.name,
        describeEvent(event),
      ]);
      const table = { columns: ['when', 'by', 'event', 'subject', 'change'], rows };
      printList(options, { json: { events }, table, empty: 'The journal has nothing about it.' });
      if (events.length === options.limit) warn(`These are the newest ${options.limit} events. --limit shows more.`);
    });
}

async function eventsAbout(client: BerthClient, subject: string, limit: number): Promise<readonly JournalEvent[]> {
  const latest = { latest: true, limit };
  const page = canonicalUuid(subject) && (await client.listEvents({ ...latest, consumer: subject }));
  return page && page.events.length > 0
    ? page.events
    : (await client.listEvents({ ...latest, provider: subject })).events;
}
