// The clients of Placement's routes, and the model that follows them from round to round.
import { LIMITED } from '../quotas.js';
import { randomFor } from '../random.js';
import { PROJECT } from '../scheduling/fleet.js';
import { emptyState } from '../views.js';
import { checkReads } from './check-reads.js';
import { checkOrder, checkOutcomes, checkTables, replay } from './check-writes.js';
import { Client } from './client.js';
import { buildFleet, PROVIDERS } from './fleet.js';
import { KINDS } from './writes.js';

/** Berth commits the claims that arrive together in one transaction, so more clients make each operation cheaper. */
const CLIENTS = 48;
const OWN_KINDS = new Set(Object.values(KINDS));

export class ClaimWorkload {
  #context;
  #state = emptyState();

  constructor(context) {
    const { seed, history, deployment } = context;
    this.#context = context;
    this.clients = Array.from(
      { length: CLIENTS },
      (_, n) => new Client(n, randomFor(`${seed}/${n}`), history, deployment.replicas),
    );
  }

  setUp() {
    const { history, deployment, random } = this.#context;
    return buildFleet(history, deployment.replicas[0], random);
  }

  made({ kind }) {
    return OWN_KINDS.has(kind);
  }

  /** Those that may have held anything in a round that has yet to be checked. */
  projectsOf({ writes }) {
    const claims = writes.filter(this.made).flatMap(({ effect }) => Object.values(effect.claims ?? {}));
    return [...claims, ...this.#state.consumers.values()].map(({ project }) => project);
  }

  check({ writes, reads }, commits, stored) {
    const { verdicts } = this.#context;
    const committed = commits.map(({ write }) => write).filter(this.made);
    const answered = reads.filter(({ seen }) => seen !== undefined);
    checkOutcomes(verdicts, writes.filter(this.made));
    checkOrder(verdicts, committed);
    checkReads(verdicts, answered, replay(verdicts, this.#state, committed, answered));
    checkTables(verdicts, this.#state, {
      providers: new Map([...stored.providers].filter(([uuid]) => PROVIDERS.includes(uuid))),
      consumers: new Map([...stored.consumers].filter(([, { project }]) => project !== PROJECT && project !== LIMITED)),
    });
  }
}
