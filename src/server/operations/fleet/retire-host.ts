import { findProvider, PROVIDER_NOT_FOUND } from '../../../core/fleet/find-provider.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { firstFew, plural } from '../../../support/text.ts';
import { readBlockingHolders } from '../../store/claims/consumers.ts';
import type { Author } from '../../store/journal/journal.ts';
import { lockProviders, lockTrees } from '../../store/locks.ts';
import { readProviders, readSubtree } from '../../store/providers/providers.ts';
import { removeProviders } from '../providers/providers.ts';
import type { Service } from '../service.ts';

/** Removes a whole tree at once, and returns its providers. */
export async function retireHost(
  service: Service,
  author: Author,
  nameOrUuid: string,
  dryRun: boolean,
): Promise<Provider[]> {
  const { uuid, name, tree } = findProvider(await service.mirror.current(), nameOrUuid);
  return service.database.transaction(async (transaction) => {
    lockTrees(transaction, 'exclusive');
    const uuids = await lockProviders(
      transaction,
      (await readSubtree(transaction, uuid)).map((row) => row.uuid),
    );
    const providers = await readProviders(transaction, uuids);
    const root = providers.find((provider) => provider.uuid === uuid);
    if (!root) throw new Refusal(404, `${name} has just been deleted.`, PROVIDER_NOT_FOUND);
    if (root.parentUuid)
      throw new Refusal(400, `${name} is not a host: it is part of ${tree.root.name}.`, 'berth.not_a_host');
    const { first, count } = await readBlockingHolders(transaction, uuids);
    if (count > 0) {
      throw new Refusal(
        409,
        `${name} cannot be retired: ${plural(count, 'consumer holds', 'consumers hold')} resources on it: ${firstFew(first, count)}. Move or release them first.`,
        'berth.host_in_use',
      );
    }
    if (!dryRun) removeProviders(transaction, author, providers);
    return [root, ...providers.filter((provider) => provider !== root)];
  });
}
