// What the end of a start_host or a stop_host does to its host.
import { liftedByPlan } from '../../../core/fleet/host-state.ts';
import { applyRelease } from '../../../core/ledger/claims.ts';
import { isInService, type Standing, type Provider } from '../../../core/ledger/provider.ts';
import type { Ending, HostStep } from '../../../core/plans/step.ts';
import { unique } from '../../../support/collections.ts';
import { firstFew, plural } from '../../../support/text.ts';
import { readHolderUuids, readPlacedWith } from '../../store/claims/consumers.ts';
import { lockLedger, saveLedger, scopeOfConsumers } from '../../store/claims/ledger.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import { lockConsumers, lockProviders, lockTrees } from '../../store/locks.ts';
import { insertSteps } from '../../store/plans/steps.ts';
import { readProviders, readSubtree } from '../../store/providers/providers.ts';
import { removeProviders } from '../providers/providers.ts';
import { changeStates } from './change-states.ts';

/** `isFromHolder` says that the executor which ran it has finished. */
export async function endHostStart(
  transaction: Transaction,
  author: Author,
  step: HostStep,
  ending: Ending,
  isFromHolder: boolean,
): Promise<Ending | undefined> {
  const { uuid, name } = step.host;
  const hasStarted = ending.state === 'succeeded';
  // A state that an admin has set meanwhile stays.
  const activate = (host: Standing): Standing =>
    host.state === 'provisioning' ? { state: 'active', stateOrigin: null } : host;
  if (hasStarted && (await changeStates(transaction, author, [uuid], activate)) > 0) return undefined;
  // A machine that has started for a host which is gone must be stopped, as after any other failure.
  const { state, note }: Ending = hasStarted
    ? { state: 'failed', note: `${name} was removed while it started.` }
    : ending;
  const { providers, holders } = await lockHost(transaction, uuid);
  if (providers.some((provider) => provider.uuid === uuid && isInService(provider))) {
    return { state, note: [note, `${name} was put into service by hand, so it stays.`].filter(Boolean).join(' ') };
  }
  const lost = unique([...holders, ...(await readPlacedWith(transaction, holders))]);
  const ledger = await lockLedger(transaction, [scopeOfConsumers(lost)]);
  const changes = lost.filter((each) => ledger.consumers.has(each)).flatMap((each) => applyRelease(ledger, each));
  saveLedger(transaction, ledger, [{ author, changes }]);
  removeProviders(transaction, author, providers);
  if (state === 'failed') {
    const action = { kind: 'stop_host', host: step.host } as const;
    // An executor that is still starting it gives up when its lease ends.
    const notBefore = step.isLeaseLive && !isFromHolder ? step.leaseExpiresAt : null;
    insertSteps(
      transaction,
      step.plan,
      'pending',
      [{ action, wave: 0, note: 'In case the machine did start.' }],
      notBefore,
    );
  }
  const mates = lost.slice(holders.length);
  const notes = [
    note,
    holders.length > 0 && `Released with ${name}: ${firstFew(holders)}.`,
    mates.length > 0 && `So are those that were placed all or none with them: ${firstFew(mates)}.`,
  ];
  return { state, note: notes.filter(Boolean).join(' ') || null };
}

/** After a failure the machine may be half stopped, so its host stays cordoned. */
export async function endHostStop(
  transaction: Transaction,
  author: Author,
  step: HostStep,
  { state }: Ending,
): Promise<Ending | undefined> {
  const { uuid, name, state: stateBefore } = step.host;
  if (state !== 'succeeded') {
    if (step.state === 'pending' && stateBefore === 'active')
      await changeStates(transaction, author, [uuid], (host) => liftedByPlan(host, step.plan));
    return undefined;
  }
  const { providers, holders } = await lockHost(transaction, uuid);
  if (holders.length === 0) {
    removeProviders(transaction, author, providers);
    return undefined;
  }
  const stateOrigin = { by: author.actor, reason: `Plan ${step.plan} stopped it.` };
  await changeStates(transaction, author, [uuid], () => ({ state: 'down', stateOrigin }));
  return {
    state: 'failed',
    note: `${name} was stopped, but ${plural(holders.length, 'consumer')} claimed on it meanwhile. It is marked down.`,
  };
}

/** Its holders are read again once nobody can join them. Those placed with them may be released too, so are locked. */
async function lockHost(
  transaction: Transaction,
  rootUuid: string,
): Promise<{ providers: Provider[]; holders: string[] }> {
  lockTrees(transaction, 'exclusive');
  const uuids = (await readSubtree(transaction, rootUuid)).map(({ uuid }) => uuid);
  const present = await readHolderUuids(transaction, uuids);
  const known = [...present, ...(await readPlacedWith(transaction, present))];
  lockConsumers(transaction, known);
  await lockProviders(transaction, uuids, known);
  const [providers, holders] = await Promise.all([
    readProviders(transaction, uuids),
    readHolderUuids(transaction, uuids),
  ]);
  return { providers, holders };
}
