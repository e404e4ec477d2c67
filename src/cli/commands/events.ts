import { type Command, InvalidArgumentError } from 'commander';
import type { Query } from '../../api/operations.ts';
import type { JournalEvent } from '../../api/schemas.ts';
import { Link } from '../../executor/link.ts';
import { consumerLabelsIn, describeEvent } from '../../frontend/describe-event.ts';
import { nameOf } from '../../support/labels.ts';
import { connectionTo } from '../login.ts';
import { duration, repeatable, wholeNumber } from '../options.ts';
import { printJsonLine, say, shortTime, warn } from '../output/print.ts';
import { type RemoteOptions, remoteCommand } from '../remote.ts';

const NEWEST = 100;

interface EventsOptions extends RemoteOptions {
  readonly follow?: boolean;
  readonly kind?: string[];
  readonly since?: string;
  readonly provider?: string;
  readonly consumer?: string;
  readonly limit?: number;
}

export function eventsCommand(): Command {
  return remoteCommand('events', 'print the journal, a line for each event, and follow it', {
    examples: ['berth events --since 1h --kind host', 'berth events --follow --kind consumer.deleted --json'],
  })
    .option('--follow', 'keep printing new events; it outlasts a restart of Berth')
    .option('--kind <kind>', 'such as consumer.deleted, or consumer for all of those; repeatable', repeatable)
    .option('--since <time>', 'all from a time with its zone, or from a duration ago such as 30m', timeFrom)
    .option('--provider <provider>', 'only this provider and its descendants')
    .option('--consumer <consumer>', 'only this consumer')
    .option(
      '--limit <count>',
      `without --since, how many of the newest come first (default: ${NEWEST})`,
      wholeNumber(1, 5000),
    )
    .action(printEvents);
}

function timeFrom(text: string): string {
  if (!/^\d{4}-/.test(text)) return new Date(Date.now() - duration(text) * 1000).toISOString();
  if (/(Z|[+-]\d\d:?\d\d|^\d{4}-\d\d-\d\d)$/i.test(text) && Date.parse(text)) return new Date(text).toISOString();
  throw new InvalidArgumentError('Use a time with its zone, such as 2026-05-01T12:00:00Z.');
}

async function printEvents(options: EventsOptions): Promise<void> {
  const { follow, kind, since, provider, consumer, limit = NEWEST } = options;
  const link = new Link(() => connectionTo(options, process.env), { answerSeconds: 60, waitsForever: false }, warn);
  const filter = { kind, since, provider, consumer };
  let query: Query<'listEvents'> = since ? filter : { ...filter, latest: true, limit };
  for (const never = new AbortController().signal; ;) {
    const { events, next, more } = (await link.persist((client) => client.listEvents(query), never))!;
    for (const event of events) {
      if (options.json) printJsonLine(event);
      else
        say(
          [shortTime(event.at), event.actor, event.kind, subjectOf(event), describeEvent(event)]
            .filter(Boolean)
            .join('  '),
        );
    }
    if (!more && !follow) return;
    query = { ...filter, after: next, wait: follow ? 20 : undefined };
  }
}

function subjectOf(event: JournalEvent): string | null | undefined {
  return event.consumer ? nameOf({ uuid: event.consumer, labels: consumerLabelsIn(event) }) : event.providers[0]?.name;
}
