// The clients' own record: what each sent, to which replica, what came back, and in what order.
import { send } from './http.js';
import { canonical, viewOfAnswer } from './views.js';

export function outcomeOf({ status }) {
  if (status < 300) return 'acknowledged';
  return status < 500 ? 'refused' : 'unknown';
}

export class History {
  writes = [];
  reads = [];
  faults = [];
  #clock = 0;

  /** All clients live in this process, so a counter orders their events exactly. */
  now() {
    return ++this.#clock;
  }

  /** Each write goes out under a user name of its own, by which the journal names it even if no answer came. */
  async write(replica, { kind, request, effect }) {
    const entry = { name: `write-${this.writes.length}`, kind, effect };
    this.writes.push(entry);
    const { body } = await this.#exchange(entry, replica, request);
    entry.lackedRoom = entry.status === 409 && /exceed the capacity/.test(body.errors[0].detail);
    return outcomeOf(entry);
  }

  /** Returns the view, null for a 404, or undefined if the read failed. `follows` is the replica just written to. */
  async read(replica, path, follows) {
    const entry = { name: `GET ${path}`, path, crossed: follows !== undefined && follows !== replica };
    this.reads.push(entry);
    const view = viewOfAnswer(path, await this.#exchange(entry, replica, { path }, 'reader'));
    entry.seen = canonical(view);
    return view;
  }

  async #exchange(entry, replica, request, user = entry.name) {
    Object.assign(entry, { replica: replica.name, sentAt: this.now() });
    const answer = await send(replica.url, request, user);
    const { status, retryAfter, hung } = answer;
    Object.assign(entry, { status, retryAfter, hung, answeredAt: this.now() });
    return answer;
  }
}
