// A replica knows what its own claims wrote. While nobody else writes, it need not read that back from the journal.
import type { Fleet } from '../../../core/fleet/fleet.ts';
import type { LedgerProvider } from '../../../core/ledger/claims.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { sumOf } from '../../../support/collections.ts';
import type { Queryable } from '../connection/session.ts';
import { readWriters, STARTED, type Changes, type Position } from './fleet-reads.ts';

/** Several seconds at full speed. Whatever is not kept is read from the journal. */
const MAX_EVENTS = 20_000;

export const STAMP_JSON = `json_build_object(
  'xid', pg_current_xact_id_if_assigned(), 'started', ${STARTED}::text, 'atMs', date_part('epoch', now()) * 1000)`;

/** Which transaction this is. */
export interface Stamp {
  /** Null if it has locked no row. */
  readonly xid: string | null;
  /** After a failover or a restore, the same id is another transaction's. */
  readonly started: string;
  readonly atMs: number;
}

/** What one transaction has done to the ledger. */
export interface OwnWrite {
  readonly stamp: Stamp;
  readonly events: Changes['events'];
  /** Those that it changed, as it left them. Inventories that it did not change may be left out. */
  readonly providers: readonly LedgerProvider[];
}

/** The committed writes that one fleet has yet to take in. */
export class OwnWrites {
  readonly #byXid = new Map<string, OwnWrite>();
  #eventCount = 0;

  get isEmpty(): boolean {
    return this.#byXid.size === 0;
  }

  add(write: OwnWrite, { server }: Position): void {
    const { xid, started } = write.stamp;
    if (xid === null || write.events.length === 0 || !server.endsWith(` ${started}`)) return;
    if (this.#eventCount > MAX_EVENTS) return;
    this.#byXid.set(xid, write);
    this.#eventCount += write.events.length;
  }

  /** Undefined if the journal has gained any row that is not of these. */
  async readChanges(source: Queryable, fleet: Fleet, since: Position): Promise<Changes | undefined> {
    const { writers, ...position } = await readWriters(source, since);
    const writes = writers.map(({ xid, rows }) => {
      const write = this.#byXid.get(xid);
      return write?.events.length === rows ? write : undefined;
    });
    if (!writes.every((write) => write !== undefined)) return undefined;
    const providers = providersAfter(fleet, writes);
    const events = writes.flatMap((write) => write.events);
    return providers && { ...position, events, providers, removed: [], vocabulary: null, rules: null };
  }

  /** Forgets those that a position has seen, and says how many events they had. */
  forgetUpTo({ snapshot }: Position): number {
    const [, xmax = '', running = ''] = snapshot.split(':');
    const before = this.#eventCount;
    for (const xid of this.#byXid.keys())
      if (BigInt(xid) < BigInt(xmax) && !running.split(',').includes(xid)) this.#byXid.delete(xid);
    this.#eventCount = sumOf(Array.from(this.#byXid.values(), ({ events }) => events.length));
    return before - this.#eventCount;
  }
}

/** Undefined if the fleet lacks one of them: somebody else has added it. */
function providersAfter(fleet: Fleet, writes: readonly OwnWrite[]): Provider[] | undefined {
  const changed = new Map<string, Provider>();
  for (const { stamp, providers } of writes) {
    for (const { uuid, generation, inventories: written } of providers) {
      const before = changed.get(uuid) ?? fleet.providers.get(uuid);
      if (!before) return undefined;
      const inventories = new Map(before.inventories);
      for (const [name, inventory] of written) inventories.set(name, inventory);
      const updatedAtMs = generation === before.generation ? before.updatedAtMs : stamp.atMs;
      changed.set(uuid, { ...before, generation, updatedAtMs, inventories });
    }
  }
  return [...changed.values()];
}
