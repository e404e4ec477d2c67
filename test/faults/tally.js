// What a run did, added up round by round. A server that refused everything would pass every check but this count.
import { KINDS as CLAIM_KINDS } from './claims/writes.js';
import { FAULTS } from './faults.js';
import { isOperation } from './history.js';
import { CASES as QUOTA_CASES, KINDS as QUOTA_KINDS } from './quotas.js';
import { KINDS as SCHEDULING_KINDS } from './scheduling/caller.js';

/** Each must happen at least once in a run. */
export const CASES = {
  read: 'reads checked',
  crossed: 'of them straight after a write to the other replica',
  full: 'claims refused for lack of room',
  noFit: 'placements refused for lack of a host',
  executed: 'results accepted from berth run',
  retaken: 'steps leased again after a lease ran out',
  held: 'holds seen with their open step',
  swapped: 'holds swapped for their consumers',
  gaveWay: 'holds that gave way to a claim by Nova',
  returned: 'holds that returned after a roll-back',
  failed: 'steps that failed',
  cancelled: 'plans cancelled with steps open',
  drain: 'drains done',
  recover: 'recoveries done',
  rebalance: 'rebalances done',
  'scale-in': 'scale-ins done',
  grow: 'hosts started',
  failedStart: 'hosts removed after a failed start',
  repaired: 'consumers removed by a repair',
  restored: 'consumers restored by an undo',
  ...QUOTA_CASES,
};

const KINDS = [CLAIM_KINDS, SCHEDULING_KINDS, QUOTA_KINDS].flatMap(Object.values);
const COLUMNS = ['acknowledged', 'refused', 'unknown, present', 'unknown, absent'];

const row = (label, cells) => label.padEnd(20) + cells.map((cell) => `${cell}`.padStart(18)).join('');

export class Tally {
  #counts = new Map();
  #beganMs = Date.now();

  add(what, count = 1) {
    this.#counts.set(what, this.#of(what) + count);
  }

  addRound({ writes, reads, faults }) {
    for (const { kind, outcome, entries, lackedRoom } of writes.filter(isOperation)) {
      const column = outcome === 'unknown' ? `unknown, ${entries.length > 0 ? 'present' : 'absent'}` : outcome;
      for (const key of [`${kind} ${column}`, `all ${column}`, 'operations']) this.add(key);
      if (lackedRoom) this.add(CASES.full);
    }
    const checked = reads.filter(({ seen }) => seen !== undefined);
    this.add(CASES.read, checked.length);
    this.add(CASES.crossed, checked.filter(({ crossed }) => crossed).length);
    for (const { kind } of faults) for (const key of [kind, 'faults']) this.add(key);
  }

  /** What has not happened yet. */
  lacking() {
    return [...KINDS.map((kind) => `${kind} acknowledged`), ...Object.values(CASES)].filter((key) => !this.#of(key));
  }

  progress() {
    const seconds = (Date.now() - this.#beganMs) / 1000;
    const operations = this.#of('operations');
    return `${operations} operations and ${this.#of('faults')} faults in ${Math.round(seconds)} s, ${Math.round(operations / seconds)} operations a second`;
  }

  lines() {
    const outcomes = (kind) => COLUMNS.map((column) => this.#of(`${kind} ${column}`));
    const counted = (what) => `${`${this.#of(what)}`.padStart(8)}  ${what}`;
    return [
      row('operations', COLUMNS),
      ...[...KINDS, 'all'].map((kind) => row(kind, outcomes(kind))),
      '',
      ...Object.values(CASES).map(counted),
      '',
      ...FAULTS.map(({ kind }) => counted(kind)),
      '',
      this.progress(),
    ];
  }

  #of(what) {
    return this.#counts.get(what) ?? 0;
  }
}
