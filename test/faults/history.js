// The clients' own record of one round: what each sent, to which replica, what came back, and in what order.
import { send } from './http.js';
import { viewOfAnswer } from './views.js';

function outcomeOf(status) {
  if (status < 300) return 'acknowledged';
  return status < 500 ? 'refused' : 'unknown';
}

/** An executor's question is no operation unless it gets a step. */
export const isOperation = ({ body }) => body?.step !== null;

export class History {
  writes = [];
  reads = [];
  faults = [];
  /** In all rounds. */
  operations = 0;
  #clock = 0;

  /** All clients live in this process, so a counter orders their events exactly. */
  now() {
    return ++this.#clock;
  }

  /** Each write goes out under a user name of its own, by which the journal names it even if no answer came. */
  async write(replica, { kind, request, effect }) {
    const write = { name: `write-${this.now()}`, kind, effect, entries: [], sentMs: Date.now() };
    this.writes.push(write);
    await this.#exchange(write, replica, request, write.name);
    write.answeredMs = Date.now();
    write.lackedRoom = write.status === 409 && /exceed the capacity/.test(write.body.errors[0].detail);
    if (isOperation(write)) this.operations++;
    return write;
  }

  /** Returns the view, null for a 404, or undefined if the read failed. `follows` is the replica just written to. */
  async read(replica, path, follows) {
    const read = await this.ask(replica, path);
    read.crossed = follows !== undefined && follows !== replica;
    read.seen = viewOfAnswer(path, read);
    return read.seen;
  }

  /** A read of which only the status is checked. */
  ask(replica, path) {
    const read = { name: `GET ${path}`, path };
    this.reads.push(read);
    return this.#exchange(read, replica, { path });
  }

  /** Hands over the record and forgets it. No request may be under way. */
  endRound() {
    return { writes: this.writes.splice(0), reads: this.reads.splice(0), faults: this.faults.splice(0) };
  }

  async #exchange(entry, replica, request, user) {
    Object.assign(entry, { replica: replica.name, sentAt: this.now() });
    const answer = await send(replica.url, request, user);
    return Object.assign(entry, answer, { outcome: outcomeOf(answer.status), answeredAt: this.now() });
  }
}
