import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { allocationsOf } from '../../../core/ledger/consumer.ts';
import { Regrouping } from '../../../core/policy/regrouping.ts';
import { GROWTH_LOCK } from '../../../core/policy/rule-locks.ts';
import { forEachPaced, sharingRuns } from '../../../support/pacing.ts';
import { loadRuleGroups } from '../claims/consumer-scans.ts';
import type { Database } from '../connection/database.ts';
import type { Queryable } from '../connection/session.ts';
import { vocabularyFrom } from '../providers/names.ts';
import { adoptRules, hostLimitsIn } from '../scheduling/policy.ts';
import { isStillAt, MAX_CATCH_UP_ROWS, readChanges, readFleet, type Changes, type Position } from './fleet-reads.ts';
import { OwnWrites, type OwnWrite } from './own-writes.ts';

interface Picture {
  readonly fleet: Fleet;
  position: Position;
  readonly ownWrites: OwnWrites;
  readonly disruptions: number;
  /** The number of the read that it is level with. Reads are numbered as they start. */
  read: number;
  /** Resolves once the rule groups are level with `position`. Under many rules that takes long, so it pauses. */
  grouping: Promise<void>;
}

/** Keeps the fleet in memory level with the database. */
export class FleetMirror {
  readonly #database: Database;
  #picture: Picture | undefined;
  #reads = 0;
  /** Whether the last read found only this replica's own writes, or none. The next one then likely does too. */
  #isAlone = false;
  /** It grows whenever the journal may have. */
  version = 0;
  /** The fleet with every change that was committed before this call. A new policy may still be its `nextPolicy`. */
  readonly current = sharingRuns(() => this.#refresh());
  readonly #regrouped = sharingRuns(() => this.#regroup());

  constructor(database: Database) {
    this.#database = database;
  }

  /** As it was last seen, for a guess that need not be right. */
  get lastSeen(): Fleet | undefined {
    return this.#picture?.fleet;
  }

  /** As current(), for a caller that applies the rules. After a change to them, it waits until their groups are known. */
  async currentWithGroups(): Promise<Fleet> {
    const fleet = await this.current();
    return fleet.nextPolicy ? this.#regrouped() : fleet;
  }

  /**
   * As current(), for a caller that holds locks and so must not wait for a second connection. It must have been
   * granted them, and have written nothing yet. Undefined if the fleet has to be loaded whole.
   */
  async currentWithin(transaction: Queryable): Promise<Fleet | undefined> {
    return this.#picture && (await this.#catchUp(this.#picture, transaction))?.fleet;
  }

  /** Spares a later catch-up from reading back what this replica has committed. */
  remember(write: OwnWrite): void {
    this.#picture?.ownWrites.add(write, this.#picture.position);
  }

  async #refresh(): Promise<Fleet> {
    const caughtUp = this.#picture && (await this.#catchUp(this.#picture, this.#database));
    return (caughtUp ?? (await this.#reload())).fleet;
  }

  /** Another read may move the picture on meanwhile. If it began after this call it will do; if not, read again. */
  async #catchUp(picture: Picture, source: Queryable): Promise<Picture | undefined> {
    for (const needed = this.#reads + 1; picture.read < needed;) {
      const [read, since] = [++this.#reads, picture.position];
      const changes = await this.#read(picture, source, since);
      if (picture.position !== since) continue;
      // A crash can hand out unflushed transaction ids again without changing the server's start time.
      if (picture.disruptions !== this.#database.disruptions) return undefined;
      if (!changes) break;
      if (!continues(picture, changes)) return undefined;
      this.#isAlone = picture.ownWrites.forgetUpTo(changes) >= changes.events.length;
      if (changes.events.length > 0) this.version++;
      Object.assign(picture, { read, position: takeIn(picture.fleet, changes) });
      if (picture.fleet.followsConsumers && changes.events.length > 0)
        picture.grouping = picture.grouping.then(() => followAll(picture.fleet, changes));
      // It starts before anybody needs it. If it fails, the first who does runs it again, and gets the error.
      if (changes.rules && picture.fleet.nextPolicy) this.#regrouped().catch(() => {});
    }
    await picture.grouping;
    return picture;
  }

  /** The cheapest way first. Undefined if nothing at all has happened. */
  async #read({ fleet, ownWrites }: Picture, source: Queryable, since: Position): Promise<Changes | undefined> {
    if (!this.#isAlone) return readChanges(source, since);
    if (ownWrites.isEmpty && (await isStillAt(source, since))) return undefined;
    return (await ownWrites.readChanges(source, fleet, since)) ?? readChanges(source, since);
  }

  /** Scans the consumers for the next policy's groups. The fleet serves claims and reads all the while. */
  async #regroup(): Promise<Fleet> {
    const fleet = await this.current();
    if (!fleet.nextPolicy) return fleet;
    const regrouping = (fleet.regrouping = new Regrouping(fleet.nextPolicy));
    try {
      await this.#database.snapshot((snapshot) => loadRuleGroups(snapshot, fleet, regrouping));
      // This follows the journal past the scan. If it loads another fleet instead, that has groups of its own.
      const latest = await this.current();
      if (latest === fleet) fleet.finishRegrouping(regrouping);
      return latest;
    } finally {
      fleet.regrouping = undefined;
    }
  }

  async #reload(): Promise<Picture> {
    // Let go of the old fleet first, or memory would hold two.
    this.#picture = undefined;
    this.version++;
    const [read, { disruptions }] = [++this.#reads, this.#database];
    const loaded = await this.#database.snapshot(readFleet);
    this.#picture = { ...loaded, ownWrites: new OwnWrites(), disruptions, read, grouping: Promise.resolve() };
    return this.#picture;
  }
}

function takeIn(fleet: Fleet, { events, providers, removed, vocabulary, rules, ...position }: Changes): Position {
  if (vocabulary) fleet.vocabulary = vocabularyFrom(vocabulary);
  if (rules) adoptRules(fleet, rules);
  if (events.length > 0) fleet.update(providers, removed);
  for (const { kind, consumer, before, after } of events) {
    if (consumer && before) fleet.usage.count(before, -1);
    if (consumer && after) fleet.usage.count(after, 1);
    for (const [record, sign] of fleet.hostUse.limits.size > 0
      ? ([
          [before, -1],
          [after, 1],
        ] as const)
      : [])
      if (consumer && record) fleet.hostUse.count(record.project_id, allocationsOf(record.allocations), sign);
    if (kind === 'provider.created') fleet.changes.count([GROWTH_LOCK]);
    else if (kind === 'host.labels' || kind === 'host.state' || kind === 'project.labels') fleet.changes.count();
  }
  return position;
}

function followAll(fleet: Fleet, { events }: Changes): Promise<void> {
  return forEachPaced([events], ({ consumer, before, after }) => consumer && fleet.follow(consumer, before, after));
}

/** Whether the changes are all that has happened to a picture, and can be taken in one by one. */
function continues({ fleet, position: since }: Picture, changes: Changes): boolean {
  const oldestUnseen = BigInt(since.snapshot.slice(0, since.snapshot.indexOf(':')));
  const prunedPast = changes.prunedXid !== since.prunedXid && BigInt(changes.prunedXid ?? 0) >= oldestUnseen;
  const { rules } = changes;
  // What a project holds on each host is followed only while it has a limit per host.
  const followsOthers =
    rules &&
    !isDeepStrictEqual([...hostLimitsIn(rules).keys()].toSorted(), [...fleet.hostUse.limits.keys()].toSorted());
  return (
    changes.server === since.server &&
    !prunedPast &&
    !followsOthers &&
    changes.events.length < MAX_CATCH_UP_ROWS &&
    !changes.events.some(({ kind }) => kind === 'resource_class.renamed' || kind === 'fleet.reloaded')
  );
}
