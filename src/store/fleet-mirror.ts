import type { Fleet } from '../model/fleet.ts';
import type { Database } from './database.ts';
import { MAX_CATCH_UP_ROWS, readChanges, readFleet, type Changes, type Position } from './fleet-reads.ts';
import { vocabularyFrom } from './names.ts';
import { providerFrom } from './providers.ts';

interface Picture {
  readonly fleet: Fleet;
  position: Position;
  readonly disruptions: number;
}

/** Keeps the fleet in memory level with the database. */
export class FleetMirror {
  readonly #database: Database;
  #picture: Picture | undefined;
  #running: Promise<unknown> = Promise.resolve();
  #next: Promise<Fleet> | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  /**
   * The fleet with every change that was committed before this call. A query already under way may have
   * missed one, so callers share the next query, which starts after all of them have arrived.
   */
  current(): Promise<Fleet> {
    this.#next ??= this.#running.then(() => {
      this.#next = undefined;
      const refreshed = this.#refresh();
      this.#running = refreshed.catch(() => {});
      return refreshed;
    });
    return this.#next;
  }

  async #refresh(): Promise<Fleet> {
    const caughtUp = this.#picture && (await this.#catchUp(this.#picture));
    return (caughtUp ?? (await this.#reload())).fleet;
  }

  async #catchUp(picture: Picture): Promise<Picture | undefined> {
    const changes = await readChanges(this.#database, picture.position);
    // A crash can hand out unflushed transaction ids again without changing the server's start time.
    if (picture.disruptions !== this.#database.disruptions || !continues(picture.position, changes)) return undefined;
    const { events, touched, providers, vocabulary, ...position } = changes;
    const { fleet } = picture;
    if (vocabulary) fleet.vocabulary = vocabularyFrom(vocabulary);
    if (touched.length > 0) {
      const present = new Set(providers.map(({ uuid }) => uuid));
      fleet.update(
        providers.map(providerFrom),
        touched.filter((uuid) => !present.has(uuid)),
      );
    }
    for (const { before, after } of events) {
      if (before) fleet.usage.count(before, -1);
      if (after) fleet.usage.count(after, 1);
    }
    picture.position = position;
    return picture;
  }

  async #reload(): Promise<Picture> {
    // Let go of the old fleet first, or memory would hold two.
    this.#picture = undefined;
    const { disruptions } = this.#database;
    this.#picture = { ...(await this.#database.snapshot(readFleet)), disruptions };
    return this.#picture;
  }
}

/** Whether the changes are all that has happened since a position. */
function continues(since: Position, changes: Changes): boolean {
  const oldestUnseen = BigInt(since.snapshot.slice(0, since.snapshot.indexOf(':')));
  const prunedPast = changes.prunedXid !== since.prunedXid && BigInt(changes.prunedXid ?? 0) >= oldestUnseen;
  return (
    changes.server === since.server &&
    !prunedPast &&
    changes.events.length < MAX_CATCH_UP_ROWS &&
    !changes.events.some(({ kind }) => kind === 'resource_class.renamed' || kind === 'fleet.reloaded')
  );
}
