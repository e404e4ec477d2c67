// How the scheduling workload reaches Berth: through either replica, and on the record.
import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '../polling.js';

export const KINDS = {
  place: 'place',
  placeGroup: 'place all or none',
  release: 'release placed',
  hostState: 'set host state',
  propose: 'propose plan',
  start: 'start plan',
  cancel: 'cancel plan',
  lease: 'lease step',
  result: 'report result',
  park: 'Nova: park',
  arrive: 'Nova: claim',
  free: 'Nova: free',
  rollBack: 'Nova: roll back',
  audit: 'audit',
  repair: 'repair',
  undo: 'undo',
};

/** Keeps an outage from using up the run's operations. */
const BACK_OFF_MS = 50;

export class Caller {
  #history;
  #replicas;
  #turn = 0;

  constructor(history, replicas) {
    this.#history = history;
    this.#replicas = replicas;
  }

  /** `route` is a method and a path. `effect` is what the checks need to know of the request. */
  async write(kind, route, body, effect = {}) {
    const [method, path] = route.split(' ');
    const write = await this.#history.write(this.#replica(), { kind, effect, request: { method, path, body } });
    if (write.outcome === 'unknown') await sleep(BACK_OFF_MS);
    return write;
  }

  /** Repeats a write until it is acknowledged or refused. */
  async insist(kind, route, body, effect) {
    let write;
    await waitFor(route, async () => (write = await this.write(kind, route, body, effect)).outcome !== 'unknown');
    return write;
  }

  async read(path) {
    let read;
    const isAnswered = async () => (read = await this.#history.ask(this.#replica(), path)).outcome !== 'unknown';
    await waitFor(path, isAnswered, BACK_OFF_MS);
    return read.body;
  }

  /** They take turns, so two requests that are sent together race through different ones. */
  #replica() {
    const running = this.#replicas.filter(({ url }) => url);
    return running[this.#turn++ % running.length];
  }
}
