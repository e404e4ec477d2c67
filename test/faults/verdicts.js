// The checks, and what each has found.

export const CHECKS = {
  acknowledged: 'every acknowledged write committed, whole and once',
  refused: 'no write refused with a 4xx committed',
  unknown: 'every write that got 503 or no answer is whole or absent',
  order: 'a write acknowledged before another was sent took effect first',
  capacity: 'no accepted claim passed the capacity then in force',
  rules: 'no accepted write had a stale generation, or left an allocation without its inventory',
  tables: "after each fault, the tables equal a replay of the clients' requests",
  counters: 'after each fault, usage counters equal sums of allocations',
  replicas: "after each fault, each replica's answers equal the tables",
  reads: 'every read showed each write acknowledged before it, by either replica, and nothing uncommitted',
  statuses: 'no request hung or got a 500, and every 503 had Retry-After',
  availability: 'requests failed only during a fault that explains it',
  log: 'Berth logged no error',
  coverage: 'the run met every kind of write, a full inventory, and reads across replicas',
};

const EXAMPLES_SHOWN = 3;

export class Verdicts {
  #violations = new Map(Object.values(CHECKS).map((check) => [check, []]));

  report(check, violation) {
    this.#violations.get(check).push(violation);
  }

  /** Both values are canonical text. */
  compare(check, subject, actual, expected) {
    if (actual !== expected) this.report(check, `${subject} is ${actual}, not ${expected}`);
  }

  failed(check) {
    return this.#violations.get(check).length > 0;
  }

  lines() {
    return [...this.#violations].flatMap(([check, found]) =>
      found.length === 0
        ? [`ok    ${check}`]
        : [`FAIL  ${check} (${found.length})`, ...found.slice(0, EXAMPLES_SHOWN).map((each) => `        ${each}`)],
    );
  }
}
