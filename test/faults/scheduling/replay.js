// Takes the ledger through one commit. Berth chooses the hosts, so the journal must say what changed. The model then
// asks of each change who was entitled to make it, and whether it keeps capacity and the rules.
import { CASES } from '../tally.js';
import { CHECKS } from '../verdicts.js';
import { KINDS } from './caller.js';
import { CLASS, consumerBehind, requestOf, TEMPLATE } from './fleet.js';

const PLACEMENTS = new Set([KINDS.place, KINDS.placeGroup]);
/** In these the caller names the host. */
const DIRECT = new Set([KINDS.release, KINDS.park, KINDS.arrive, KINDS.free, KINDS.rollBack, KINDS.undo]);

/** `steps` are the round's, by id. Returns the changes to shares: [{ uuid, before, after }]. */
export function replayCommit(context, ledger, steps, { write, entries }) {
  const report = (check, what) => context.verdicts.report(check, `${write.name} (${write.kind}): ${what}`);
  const earlier = [...ledger.shares.values()];
  const ended = entries.filter(({ kind }) => kind.startsWith('step.')).map(({ after }) => steps.get(after.step));
  const commit = { write, ledger, earlier, ended, report, tally: context.tally };
  const changes = entries.flatMap((entry) =>
    entry.consumer ? applyToShares(commit, entry) : (applyToHosts(commit, entry) ?? []),
  );
  for (const change of changes) {
    if (change.after) checkArrival(commit, change.after);
    if ((change.before ?? change.after).role !== 'hold') checkEntitled(commit, change);
    else if (write.kind === KINDS.arrive) commit.tally.add(CASES.gaveWay);
    else if (write.kind === KINDS.rollBack && change.after) commit.tally.add(CASES.returned);
  }
  if (write.kind === KINDS.result) for (const step of ended) checkEnding(commit, step);
  return changes;
}

function applyToHosts({ ledger, report }, { kind, provider: uuid, after }) {
  const { hosts } = ledger;
  if (kind === 'provider.created') {
    hosts.set(uuid, { ...TEMPLATE, uuid, state: 'provisioning', isStarted: true });
    if (ledger.startedHosts().length > TEMPLATE.maxHosts) report(CHECKS.maxHosts, `${uuid} is one too many`);
  }
  if (kind === 'provider.deleted') hosts.delete(uuid);
  if (kind === 'host.state') hosts.get(uuid).state = after.state;
  if (kind === 'fleet.reloaded') report(CHECKS.replicas, 'the audit found memory or a counter apart from the tables');
}

function applyToShares({ write, ledger, earlier, report }, { consumer: uuid, after: record }) {
  const before = ledger.shares.get(uuid);
  if (!record) {
    if (ledger.shares.delete(uuid)) return { uuid, before };
    report(CHECKS.consumers, `${uuid} ended twice`);
    return [];
  }
  const role = { BERTH_HOLD: 'hold', MIGRATION: 'migration' }[record.consumer_type] ?? 'own';
  const consumer = role === 'hold' ? record.labels['berth/held-for'] : consumerBehind(uuid);
  const [host] = Object.keys(record.allocations);
  if (JSON.stringify(record.allocations) !== JSON.stringify({ [host]: { [CLASS]: requestOf(consumer).size } })) {
    report(CHECKS.consumers, `${uuid} got ${JSON.stringify(record.allocations)}`);
  }
  const takesOverChoice = earlier.some(
    (share) => share.consumer === consumer && share.host === host && !share.isForced,
  );
  const after = { role, consumer, host, isForced: DIRECT.has(write.kind) && !takesOverChoice };
  ledger.shares.set(uuid, after);
  return { uuid, before, after };
}

function checkArrival({ write, ledger, report }, share) {
  const { consumer, host, role } = share;
  if (ledger.roomOn(host) < 0) report(CHECKS.capacity, `took ${host} ${-ledger.roomOn(host)} past its capacity`);
  if (DIRECT.has(write.kind)) return;
  const breach = ledger.breachBy(share);
  if (breach) report(CHECKS.rules, `${consumer} (${role}) on ${host} ${breach}`);
  // A step that is running goes on even if its destination is closed meanwhile.
  if (role === 'own' && !PLACEMENTS.has(write.kind)) return;
  const state = ledger.hosts.get(host)?.state;
  const isOpen = state === 'active' || (state === 'provisioning' && write.effect?.allowNewHosts);
  if (!isOpen) report(CHECKS.rules, `${consumer} (${role}) went to ${host}, which is ${state}`);
}

/** For a consumer or a migration. Repairs and undos have checks of their own. */
function checkEntitled({ write, earlier, ended, report, tally }, { uuid, before, after }) {
  if (write.kind === KINDS.repair || write.kind === KINDS.undo) return;
  if (write.effect?.consumers?.includes(uuid)) {
    if (PLACEMENTS.has(write.kind) && before) report(CHECKS.consumers, `${uuid} was placed twice`);
    return;
  }
  if (before && after) {
    const isPlanned = ended
      .flatMap(({ consumers }) => consumers)
      .some((move) => move.uuid === uuid && move.from.uuid === before.host && move.to.uuid === after.host);
    const wasHeld = earlier.some(
      ({ role, consumer, host }) => role === 'hold' && consumer === uuid && host === after.host,
    );
    if (isPlanned && wasHeld && write.effect?.outcome === 'succeeded') return tally.add(CASES.swapped);
    return report(CHECKS.consumers, `${uuid} moved to ${after.host} without a hold and a step that succeeded`);
  }
  // A failed start releases those on its host, and all that were placed in one request with them.
  const failedHosts = ended
    .filter(({ kind, state }) => kind === 'start_host' && state === 'failed')
    .map(({ host }) => host.uuid);
  const isMate = ({ consumer, host }) =>
    failedHosts.includes(host) && requestOf(consumer).order === requestOf(uuid).order;
  if (after || !earlier.some(isMate)) report(CHECKS.consumers, `${uuid} ${after ? 'appeared' : 'ended'} unasked`);
}

/** For a step that its executor's result has just ended. */
function checkEnding({ write, ledger, report }, { id, state, consumers }) {
  // The same request goes on to take the holds of the next wave, and may fail those steps.
  if (id !== write.effect.step) return;
  for (const { uuid, from, to } of consumers) {
    const roleOn = (host) =>
      ledger
        .sharesOn(host.uuid)
        .filter(({ consumer }) => consumer === uuid)
        .map(({ role }) => role);
    if (roleOn(to).includes('hold')) report(CHECKS.holds, `step ${id} ended, and left the hold for ${uuid}`);
    if (state === 'succeeded' && roleOn(from).some((role) => role !== 'hold')) {
      report(CHECKS.results, `step ${id} succeeded, but ${uuid} still holds its source`);
    }
  }
}
