// The checks, and what each has found.
import { isDeepStrictEqual } from 'node:util';

export const CHECKS = {
  acknowledged: 'every acknowledged write committed, whole and once',
  refused: 'no write refused with a 4xx committed',
  unknown: 'every write that got 503 or no answer is whole or absent',
  order: 'a claim acknowledged before another was sent took effect first',
  capacity: 'no claim, placement, hold or undo passed the capacity then in force',
  generations: 'no accepted write had a stale generation, or left an allocation without its inventory',
  rules: 'no choice of a host broke a strict rule, or took a host that was closed',
  consumers: 'no consumer was lost, duplicated or moved without a step',
  holds: 'every hold belonged to an open step',
  leases: 'no step had two live leases',
  results: 'every step had one result, which agrees with its command and the ledger',
  goals: 'every plan that is done had its goal met',
  maxHosts: 'the template never had more than max_hosts',
  machines: 'every running machine has a host, and every active host from the template a machine',
  repairs: "a repair removed only what the owners' list lacked",
  undos: 'an undo restored all that its repair removed and that still fitted',
  quotas: 'no claim or placement passed a quota',
  expiry: 'no claim expired twice, or sooner than its last acknowledged renewal allowed',
  tables: 'after each fault, the tables equal the replay',
  counters: 'after each fault, usage counters equal sums of allocations',
  replicas: "after each fault, each replica's answers equal the tables",
  reads: 'every read showed each write acknowledged before it, by either replica, and nothing uncommitted',
  statuses: 'no request hung or got a 500, and every 503 had Retry-After',
  availability: 'requests failed only during a fault that explains it',
  log: 'Berth logged no error, and no executor ended by itself',
  coverage: 'the run met every kind of write and every case counted above',
};

const EXAMPLES_KEPT = 3;

export class Verdicts {
  #found = new Map(Object.values(CHECKS).map((check) => [check, { count: 0, examples: [] }]));

  report(check, violation) {
    const found = this.#found.get(check);
    if (++found.count <= EXAMPLES_KEPT) found.examples.push(violation);
  }

  compare(check, subject, actual, expected) {
    if (isDeepStrictEqual(actual, expected)) return;
    this.report(check, `${subject} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`);
  }

  failed(check) {
    return this.#found.get(check).count > 0;
  }

  lines() {
    return [...this.#found].flatMap(([check, { count, examples }]) =>
      count === 0 ? [`ok    ${check}`] : [`FAIL  ${check} (${count})`, ...examples.map((each) => `        ${each}`)],
    );
  }
}
