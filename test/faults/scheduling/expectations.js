// What must be so at some moment between two events. Berth judges a plan, or finds that an undo does not fit, at a moment
// that the journal does not show.
import { CASES } from '../tally.js';
import { CHECKS } from '../verdicts.js';
import { KINDS } from './caller.js';
import { requestOf } from './fleet.js';

export class Expectations {
  #context;
  #ledger;
  /** { check, isMet, until, otherwise }, with `until` by the clients' clock. */
  #open = [];

  constructor(context, ledger) {
    this.#context = context;
    this.#ledger = ledger;
  }

  /** From now until the plan was seen to have ended. */
  addGoal({ id, goal, hosts, steps, isDone }, until = Infinity) {
    if (!isDone) return;
    const ledger = this.#ledger;
    const expect = (isMet, lack) =>
      this.#open.push({ check: CHECKS.goals, isMet, until, otherwise: `plan ${id} (${goal}) is done, but ${lack}` });
    if (steps.length > 0) this.#context.tally.add(CASES[goal]);
    for (const { uuid, name } of goal === 'rebalance' ? [] : hosts) {
      if (goal === 'grow') expect(() => ledger.hosts.get(uuid)?.state === 'active', `${name} was never active`);
      else if (goal === 'scale-in') expect(() => !ledger.hosts.has(uuid), `${name} was not gone`);
      else expect(() => ledger.sharesOn(uuid).length === 0, `${name} was never empty`);
    }
    for (const { state, consumers } of goal === 'rebalance' ? steps : []) {
      expect(() => state !== 'failed', 'a step failed');
      for (const { uuid, from } of consumers) {
        expect(() => ledger.sharesOn(from.uuid).every(({ consumer }) => consumer !== uuid), `${uuid} never left`);
      }
    }
  }

  /** For a change to a share that a repair or an undo has made. */
  addAudited({ name, kind, effect: { audit } }, { uuid, before, after }) {
    const { verdicts, tally } = this.#context;
    // A consumer that comes back to the destination of its step takes its hold's place.
    if (kind === KINDS.undo && before?.role === 'hold') return;
    if (kind === KINDS.undo) {
      verdicts.compare(
        CHECKS.undos,
        `the host to which ${name} restored ${uuid}`,
        after?.host,
        audit.removed.get(uuid),
      );
      audit.removed.delete(uuid);
      return tally.add(CASES.restored);
    }
    const { order, size } = requestOf(uuid);
    const wasLive = audit.listed.has(uuid) || order >= audit.nextOrder;
    if (after || before.role !== 'own' || wasLive) return verdicts.report(CHECKS.repairs, `${name} took ${uuid}`);
    tally.add(CASES.repaired);
    audit.removed.set(uuid, before.host);
    if (!audit.undo) return;
    this.#open.push({
      check: CHECKS.undos,
      isMet: () => this.#ledger.shares.has(uuid) || this.#ledger.roomOn(before.host) < size,
      until: audit.undo.answeredAt,
      otherwise: `${audit.undo.name} did not restore ${uuid}, which fitted`,
    });
  }

  /** After each commit. */
  review() {
    this.#open = this.#open.filter(({ isMet }) => !isMet());
  }

  /** Before a commit whose request was sent at this time: whatever was seen earlier cannot have depended on it. */
  expire(at) {
    const isDue = ({ until }) => until <= at;
    for (const { check, otherwise } of this.#open.filter(isDue)) this.#context.verdicts.report(check, otherwise);
    this.#open = this.#open.filter((each) => !isDue(each));
  }
}
