// Holds what the callers were told against what was committed.
import { CASES } from '../tally.js';
import { CHECKS } from '../verdicts.js';
import { KINDS } from './caller.js';
import { RENEWAL } from './executors.js';

/** For the writes that name their consumers: placements, releases and Nova's claims. */
export function checkOutcomes({ verdicts, tally }, writes) {
  for (const write of writes) {
    const { name, kind, outcome, status, body, entries, effect } = write;
    const wrong = (what) => verdicts.report(CHECKS[outcome], `${name} (${kind}) got ${status} and ${what}`);
    if (outcome === 'refused' && entries.length > 0) wrong('changed the ledger');
    if (body?.errors?.[0].code === 'berth.no_fit') tally.add(CASES.noFit);
    if (!effect.consumers || outcome === 'refused') continue;
    // A repeat gives the placement that the first request made.
    const attempts = outcome === 'acknowledged' && effect.repeats ? [effect.repeats, write] : [write];
    const written = attempts
      .flatMap((each) => each.entries)
      .filter(({ consumer }) => effect.consumers.includes(consumer));
    const isWhole = effect.consumers.every((uuid) => written.filter(({ consumer }) => consumer === uuid).length === 1);
    if (!isWhole && (outcome === 'acknowledged' || written.length > 0)) {
      wrong(`left ${written.length} rows for ${effect.consumers.length} consumers`);
    }
    for (const { consumer, host } of body?.placements ?? []) {
      const made = entries.find((entry) => entry.consumer === consumer);
      if (made && made.provider !== host.uuid)
        wrong(`named ${host.uuid} for ${consumer}, which went to ${made.provider}`);
    }
  }
}

/** `succeeded` are the ids of the steps whose command succeeded. */
export function checkSteps(context, { writes, commits, steps, succeeded }) {
  const byStep = new Map([...steps.keys()].map((id) => [id, { grants: [], renewals: [], results: [], endings: [] }]));
  for (const write of writes) {
    const isAcknowledged = write.outcome === 'acknowledged';
    if (write.kind === KINDS.lease && write.body?.step) byStep.get(write.body.step.id).grants.push(write);
    // A slow executor may still speak of a step of an earlier round.
    if (write.kind === RENEWAL) byStep.get(write.effect.step)?.renewals.push(write);
    if (write.kind === KINDS.result && isAcknowledged) byStep.get(write.effect.step)?.results.push(write);
  }
  for (const { kind, after } of commits.flatMap(({ entries }) => entries)) {
    if (kind.startsWith('step.')) byStep.get(after.step).endings.push(kind.slice('step.'.length));
    if (kind === 'plan.cancelled') context.tally.add(CASES.cancelled);
  }
  for (const [id, record] of byStep) {
    checkLeases(context, id, record);
    checkResult(context, steps.get(id), record, succeeded.has(id));
  }
}

/** PostgreSQL shares the test's clock. A lease lasts at least from the sending of its request, for its length. */
function checkLeases({ verdicts, tally }, id, { grants, renewals }) {
  const endOf = ({ sentMs, effect }) => sentMs + effect.lease_seconds * 1000;
  const liveUntil = (grant) => {
    const own = renewals.filter(({ effect }) => effect.lease === grant.body.lease);
    // An executor hands a step back by renewing it for less.
    const shortened = own.filter(({ effect }) => effect.lease_seconds < grant.effect.lease_seconds);
    const renewed = own.filter(({ outcome }) => outcome === 'acknowledged');
    return Math.min(Math.max(...[grant, ...renewed].map(endOf)), ...shortened.map(endOf));
  };
  grants.forEach((grant, index) => {
    if (index > 0) tally.add(CASES.retaken);
    for (const other of grants.slice(0, index)) {
      if (grant.answeredMs < liveUntil(other) && other.answeredMs < liveUntil(grant)) {
        verdicts.report(CHECKS.leases, `${other.name} and ${grant.name} both hold step ${id}`);
      }
    }
  });
}

function checkResult({ verdicts, tally }, { id, kind, state }, { grants, results, endings }, hasSucceeded) {
  const wrong = (what) => verdicts.report(CHECKS.results, `step ${id} (${kind}) is ${state}, but ${what}`);
  const expected = state === 'succeeded' || state === 'failed' ? [state] : [];
  verdicts.compare(CHECKS.results, `how step ${id} ended`, endings, expected);
  if (state === 'succeeded' && !hasSucceeded) wrong('its command did not succeed');
  if (new Set(results.map(({ effect }) => effect.lease)).size > 1) wrong('results were accepted under two leases');
  for (const { name, body, answeredAt } of results) {
    if (body.state !== state) wrong(`${name} was told that it is ${body.state}`);
    if (grants.some(({ sentAt }) => sentAt > answeredAt)) wrong(`it was leased after ${name} ended it`);
  }
  if (results.some(({ effect }) => effect.isFromProcess)) tally.add(CASES.executed);
  if (state === 'failed') tally.add(kind === 'start_host' ? CASES.failedStart : CASES.failed);
}
