// Shows that the run equals its committed writes, made one at a time.
//
// The journal is only a hint, of which writes committed and in what order. What each write did comes from the client
// that sent it. A wrong hint cannot hide a fault: the replay must obey the rules at each step, agree with every
// answer that a client got, and arrive at the rows that the tables held at each pause.
import { CHECKS } from '../verdicts.js';
import { paths, viewAt, views } from '../views.js';
import { apply, touchedBy } from './model.js';

/** One for each consumer and each provider that the request names. */
const rowsOf = ({ claims = {}, inventories = {} }) => Object.keys({ ...claims, ...inventories }).length || 1;

export function checkOutcomes(verdicts, writes) {
  for (const write of writes) {
    const [rows, whole] = [write.entries.length, rowsOf(write.effect)];
    const allowed = { acknowledged: [whole], refused: [0], unknown: [0, whole] }[write.outcome];
    if (!allowed.includes(rows)) {
      verdicts.report(
        CHECKS[write.outcome],
        `${write.name} (${write.kind}) got ${write.status} and left ${rows} of ${whole} rows`,
      );
    }
  }
}

export function checkOrder(verdicts, committed) {
  let lastSent = committed[0];
  for (const write of committed) {
    if (write.outcome === 'acknowledged' && write.answeredAt < lastSent.sentAt) {
      verdicts.report(CHECKS.order, `${write.name} was acknowledged before ${lastSent.name} was sent, yet follows it`);
    }
    if (write.sentAt > lastSent.sentAt) lastSent = write;
  }
}

/** Takes `state` through the writes. Returns, for each path that was read, each answer it has had and the write behind it. */
export function replay(verdicts, state, committed, reads) {
  const pathsRead = [...new Set(reads.map(({ path }) => path))];
  const versions = new Map(pathsRead.map((path) => [path, [{ value: viewAt(state, path) }]]));
  for (const write of committed) {
    const touched = touchedBy(state, write.effect);
    const { overCapacity, forbidden } = apply(state, write.effect);
    for (const reason of overCapacity) verdicts.report(CHECKS.capacity, `${write.name} (${write.kind}) ${reason}`);
    for (const reason of forbidden) verdicts.report(CHECKS.generations, `${write.name} (${write.kind}): ${reason}`);
    for (const [view, ids] of Object.entries(touched)) {
      for (const id of ids) versions.get(paths[view](id))?.push({ write, value: views[view](state, id) });
    }
  }
  return versions;
}

export function checkTables(verdicts, state, stored) {
  for (const table of ['providers', 'consumers']) {
    for (const uuid of new Set([...state[table].keys(), ...stored[table].keys()])) {
      verdicts.compare(CHECKS.tables, uuid, stored[table].get(uuid), state[table].get(uuid));
    }
  }
}
