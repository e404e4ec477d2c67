// What consumers are charged for: what they hold, with a move counted once.
//
// A hold is never charged. A migration is charged only while its consumer holds nothing. Of the equal shares that an
// evacuation leaves, the newest is charged.
import { entryOf, groupBy, sortedBy } from '../../support/collections.ts';
import type { Labels } from '../labels/labels.ts';
import type { Allocation, Consumer } from '../ledger/consumer.ts';
import { type HostOf, isEvacuation, looksEvacuated, sharesByHost } from '../ledger/evacuation.ts';
import { isHold } from '../ledger/holds.ts';
import { isMigration, migrationLabelsFor, migrationOf, migrationsAmong, standsFor } from '../ledger/stand-ins.ts';
import type { Charge } from './series.ts';

export type Holder = Omit<Consumer, 'placement'>;

export interface HolderChange {
  readonly uuid: string;
  readonly before: Holder | null;
  readonly after: Holder | null;
  /** The request that asked for it, or null for a change that Berth made for a reason of its own. */
  readonly requestId: string | null;
}

interface Move {
  /** What the consumer itself is charged for. It is absent until the consumer changes, and is charged as any other. */
  own?: Charge | null;
  /** The host of the share that is charged, while the consumer has equal ones. */
  evacuatedTo?: string | undefined;
  readonly migrations: Record<string, Charge>;
}

/** All that must be remembered from one change to the next. It is stored. */
export interface Moves {
  readonly byConsumer: Readonly<Record<string, Move>>;
  /** The labels that the migrations in a journal of format version 1 lack. */
  readonly unmarked: Readonly<Record<string, Labels>>;
}

export const NO_MOVES: Moves = { byConsumer: {}, unmarked: {} };

type Visit = (charge: Charge, sign: 1 | -1) => void;

export class Charges {
  readonly #moves: Map<string, Move>;
  readonly #unmarked: Map<string, Labels>;
  readonly #hostOf: HostOf;

  constructor({ byConsumer, unmarked }: Moves, hostOf: HostOf) {
    this.#moves = new Map(Object.entries(byConsumer));
    this.#unmarked = new Map(Object.entries(unmarked));
    this.#hostOf = hostOf;
  }

  get moves(): Moves {
    return { byConsumer: Object.fromEntries(this.#moves), unmarked: Object.fromEntries(this.#unmarked) };
  }

  /** For a consumer that is there already. All migrations must come before the others. */
  start(given: Holder, visit: Visit): void {
    const holder = this.#marked(given);
    const owner = migrationOf(holder);
    if (owner) this.#moveOf(owner).own ??= null;
    this.#join(holder, holder, visit);
  }

  /** For the changes of one transaction. Yields after each. */
  *follow(given: readonly HolderChange[], visit: Visit): Generator<void, void> {
    const changes = this.#withMigrationsMarked(given);
    // A move must be known by the time that its consumer is emptied, which may come first.
    const owners: string[] = [];
    for (const { before, after } of changes)
      for (const owner of [before && migrationOf(before), after && migrationOf(after)]) if (owner) owners.push(owner);
    for (const owner of owners) this.#moveOf(owner);
    for (const { uuid, before, after } of changes) {
      if (before) this.#leave(before, visit);
      if (after) this.#join(after, before, visit);
      else this.#unmarked.delete(uuid);
      yield;
    }
    if (this.#moves.size === 0) return;
    for (const uuid of [...owners, ...changes.map((change) => change.uuid)]) {
      const move = this.#moves.get(uuid);
      if (move && !(move.own && move.evacuatedTo) && Object.keys(move.migrations).length === 0)
        this.#moves.delete(uuid);
    }
  }

  #leave(holder: Holder, visit: Visit): void {
    if (isIgnored(holder)) return;
    const owner = migrationOf(holder);
    const move = this.#moves.get(owner ?? holder.uuid);
    if (!owner && move?.own === undefined) visit(holder, -1);
    if (move) recount(move, visit, () => (owner ? delete move.migrations[holder.uuid] : (move.own = null)));
  }

  #join(holder: Holder, before: Holder | null, visit: Visit): void {
    if (isIgnored(holder)) return;
    const { uuid, projectId, allocations } = holder;
    const { uuid: owner, labels } = standsFor(holder);
    const evacuatedTo = owner === uuid ? this.#evacuatedTo(holder, before) : undefined;
    if (!evacuatedTo && !this.#moves.has(owner)) return visit(holder, 1);
    const move = this.#moveOf(owner);
    const isCharged = ({ provider }: Allocation): boolean =>
      !evacuatedTo || (this.#hostOf(provider)?.uuid ?? evacuatedTo) === evacuatedTo;
    const charge = { projectId, labels, allocations: allocations.filter(isCharged) };
    recount(move, visit, () =>
      owner === uuid ? Object.assign(move, { own: charge, evacuatedTo }) : (move.migrations[uuid] = charge),
    );
  }

  /** A host that is up, and of those the one that it has just gained, or else the one that was charged so far. */
  #evacuatedTo(holder: Holder, before: Holder | null): string | undefined {
    if (!before) return undefined;
    const earlier = this.#moves.get(holder.uuid)?.evacuatedTo;
    if (!(earlier ? looksEvacuated(holder, this.#hostOf) : isEvacuation(before, holder, this.#hostOf)))
      return undefined;
    const had = sharesByHost(before, this.#hostOf);
    const hosts = holder.allocations.flatMap(({ provider }) => this.#hostOf(provider) ?? []);
    return sortedBy(hosts, ({ uuid, isDown }) => (isDown ? 3 : !had.has(uuid) ? 0 : uuid === earlier ? 1 : 2))[0]?.uuid;
  }

  #moveOf(uuid: string): Move {
    return entryOf(this.#moves, uuid, () => ({ migrations: {} }));
  }

  /** Format version 1 did not label migrations, so they are recognised here as a claim recognises them now. */
  #withMigrationsMarked(changes: readonly HolderChange[]): readonly HolderChange[] {
    const emptying = new Set(changes.filter(({ after }) => !after).map(({ requestId }) => requestId));
    const requests = groupBy(
      changes.filter(({ requestId }) => requestId !== null && emptying.has(requestId)),
      ({ requestId }) => requestId,
    );
    for (const own of requests.values()) {
      const created = own.flatMap(({ before, after }) => (!before && after && !migrationOf(after) ? after : []));
      const emptied = own.flatMap(({ before, after }) => (before && !after ? this.#marked(before) : []));
      for (const [uuid, owner] of migrationsAmong(created, emptied))
        this.#unmarked.set(uuid, migrationLabelsFor(owner));
    }
    if (this.#unmarked.size === 0) return changes;
    return changes.map(({ before, after, ...rest }) => ({
      ...rest,
      before: before && this.#marked(before),
      after: after && this.#marked(after),
    }));
  }

  #marked(holder: Holder): Holder {
    const labels = this.#unmarked.get(holder.uuid);
    return labels ? { ...holder, labels } : holder;
  }
}

/** Nobody knows whose an imported migration is. Its consumer holds the other share, but for a moment. */
function isIgnored(holder: Holder): boolean {
  return isHold(holder) || (isMigration(holder) && !migrationOf(holder));
}

function recount(move: Move, visit: Visit, edit: () => unknown): void {
  const count = (sign: 1 | -1): void => {
    const charge = move.own === null ? Object.values(move.migrations).at(-1) : move.own;
    if (charge) visit(charge, sign);
  };
  count(-1);
  edit();
  count(1);
}
