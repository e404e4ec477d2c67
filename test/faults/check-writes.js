// Shows that the run equals its committed writes, made one at a time.
//
// The journal is only a hint, of which writes committed and in what order. What each write did comes from the client
// that sent it. A wrong hint cannot hide a fault: the replay must obey the rules at each step, agree with every
// answer that a client got, and arrive at the rows that the tables held at each pause.
import { outcomeOf } from './history.js';
import { apply, touchedBy } from './model.js';
import { CHECKS } from './verdicts.js';
import { canonical, emptyState, paths, views } from './views.js';

/** One for each consumer and each provider that the request names. */
const rowsOf = ({ claims = {}, inventories = {} }) => Object.keys({ ...claims, ...inventories }).length || 1;

/** Marks each write that `committed`, and returns those in order. */
export function checkOutcomes(verdicts, writes, journal) {
  const rowsByName = new Map(journal.map(({ name, rows }) => [name, rows]));
  for (const write of writes) {
    const [outcome, rows, whole] = [outcomeOf(write), rowsByName.get(write.name) ?? 0, rowsOf(write.effect)];
    const allowed = { acknowledged: [whole], refused: [0], unknown: [0, whole] }[outcome];
    if (!allowed.includes(rows)) {
      verdicts.report(
        CHECKS[outcome],
        `${write.name} (${write.kind}) got ${write.status} and left ${rows} of ${whole} rows`,
      );
    }
    write.committed = rows > 0;
  }
  const byName = new Map(writes.map((write) => [write.name, write]));
  return journal.map(({ name }) => byName.get(name));
}

export function checkOrder(verdicts, committed) {
  let lastSent = committed[0];
  for (const write of committed) {
    if (outcomeOf(write) === 'acknowledged' && write.answeredAt < lastSent.sentAt) {
      verdicts.report(CHECKS.order, `${write.name} was acknowledged before ${lastSent.name} was sent, yet follows it`);
    }
    if (write.sentAt > lastSent.sentAt) lastSent = write;
  }
}

/** `pauses` are the tables as they were at known times. Returns, by path, each answer it has had and the write behind it. */
export function replay(verdicts, committed, pauses) {
  const state = emptyState();
  const versions = new Map();
  let next = 0;
  for (const pause of pauses) {
    for (; committed[next]?.sentAt < pause.at; next++) replayOne(verdicts, state, committed[next], versions);
    for (const table of ['providers', 'consumers']) {
      for (const uuid of new Set([...state[table].keys(), ...pause.state[table].keys()])) {
        const [stored, replayed] = [pause.state, state].map((each) => canonical(each[table].get(uuid)));
        verdicts.compare(CHECKS.tables, uuid, stored, replayed);
      }
    }
  }
  return versions;
}

function replayOne(verdicts, state, write, versions) {
  const touched = touchedBy(state, write.effect);
  const { overCapacity, forbidden } = apply(state, write.effect);
  for (const reason of overCapacity) verdicts.report(CHECKS.capacity, `${write.name} (${write.kind}) ${reason}`);
  for (const reason of forbidden) verdicts.report(CHECKS.rules, `${write.name} (${write.kind}): ${reason}`);
  for (const [view, ids] of Object.entries(touched)) {
    for (const id of ids) {
      const path = paths[view](id);
      if (!versions.has(path)) versions.set(path, []);
      versions.get(path).push({ write, value: canonical(views[view](state, id)) });
    }
  }
}
