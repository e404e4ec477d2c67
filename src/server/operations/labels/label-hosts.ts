// Changing the state and the labels of one host, or of all that a selector picks.
import type { HostEdit } from '../../../api/schemas.ts';
import { findProvider, PROVIDER_NOT_FOUND } from '../../../core/fleet/find-provider.ts';
import { hostsMeeting } from '../../../core/fleet/host-list.ts';
import { sameStanding, setByPerson } from '../../../core/fleet/host-state.ts';
import { buildTrees } from '../../../core/fleet/tree.ts';
import { hostMeets } from '../../../core/labels/criteria.ts';
import { changeLabels, sameLabels } from '../../../core/labels/labels.ts';
import {
  checkCount,
  checkSize,
  bulkReaches,
  type BulkChange,
  type BulkOutcome,
} from '../../../core/labels/relabelling.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { withoutTyped } from '../../../core/sources/labels.ts';
import { filtering } from '../../../support/collections.ts';
import { paced } from '../../../support/pacing.ts';
import { compareText } from '../../../support/text.ts';
import { lockProviders } from '../../store/locks.ts';
import { lockProvider, readProviders } from '../../store/providers/providers.ts';
import { saveHostChanges, type HostChange } from '../fleet/host-changes.ts';
import { endStepsOnDownHosts } from '../plans/down-hosts.ts';
import type { Author, Service } from '../service.ts';

/** Returns the host's UUID. */
export async function changeHost(
  service: Service,
  author: Author,
  nameOrUuid: string,
  edit: HostEdit,
): Promise<string> {
  const { database, mirror } = service;
  const { uuid, name, tree } = findProvider(await mirror.current(), nameOrUuid);
  await database.transaction(async (transaction) => {
    const root = await lockProvider(transaction, uuid);
    if (!root) throw new Refusal(404, `${name} has just been deleted.`, PROVIDER_NOT_FOUND);
    if (root.parentUuid)
      throw new Refusal(400, `${name} is not a host: it is part of ${tree.root.name}.`, 'berth.not_a_host');
    saveHostChanges(transaction, author, changeFor(root, author, edit));
  });
  if (edit.state === 'down') await endStepsOnDownHosts(service, author);
  return uuid;
}

/** The fleet in memory says which hosts to lock. What they are like under the locks says which of them change. */
export async function changeHosts(
  service: Service,
  author: Author,
  { criteria, labels, dryRun }: BulkChange,
  { state, state_reason }: HostEdit,
): Promise<BulkOutcome> {
  const { database, mirror } = service;
  const picked = await paced(hostsMeeting(await mirror.current(), criteria));
  checkCount('hosts', picked.length);
  const roots = picked.map(({ root }) => root.uuid);
  const members = picked.flatMap(({ providers }) => providers.map(({ uuid }) => uuid));
  const outcome = await database.transaction(async (transaction) => {
    const locked = new Set(dryRun ? roots : await lockProviders(transaction, roots));
    const trees = buildTrees(await readProviders(transaction, members));
    const still = await paced(filtering(trees, (tree) => locked.has(tree.root.uuid) && hostMeets(criteria, tree)));
    const matched = still.toSorted((a, b) => compareText(a.root.name, b.root.name));
    const changes = matched.flatMap(({ root }) =>
      changeFor(root, author, {
        labels,
        state_reason,
        state: state && bulkReaches(root.state, criteria.selector) ? state : undefined,
      }),
    );
    checkSize(changes);
    if (!dryRun) saveHostChanges(transaction, author, changes);
    // To take over a plan's cordon, or a source's cordon or label, is no change that the caller can see.
    const changed = changes
      .filter(
        ({ before, after }) =>
          before.state !== after.state || !sameLabels(before.labels, after.labels) || state_reason !== undefined,
      )
      .map(({ after }) => ({ uuid: after.uuid, name: after.name, labels: after.labels }));
    return { matched: matched.length, changed };
  });
  if (state === 'down' && !dryRun) await endStepsOnDownHosts(service, author);
  return outcome;
}

/** None, if the host is like that already. */
function changeFor(before: Provider, { actor }: Author, edit: HostEdit): HostChange[] {
  const { state, state_reason: reason, labels: changes = {} } = edit;
  const labels = changeLabels(before.labels, changes, before.name);
  const after = {
    ...before,
    ...(state && setByPerson(before, { state, reason, by: actor })),
    labels,
    source: withoutTyped(before.source, changes),
  };
  return sameStanding(before, after) && sameLabels(labels, before.labels) && after.source === before.source
    ? []
    : [{ before, after }];
}
