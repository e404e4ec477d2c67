// What happened to providers during one round of usage history.
import { isDeepStrictEqual } from 'node:util';
import type { InventorySpec } from '../../../core/ledger/inventory.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import {
  ABSENT,
  capacitiesOf,
  type ProviderChange,
  type ProviderState,
  versionsAfter,
} from '../../../core/usage/provider-versions.ts';
import { chunksOf, entryOf, sortedBy, unique } from '../../../support/collections.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Payload } from '../../store/journal/journal.ts';
import { readProviders } from '../../store/providers/providers.ts';
import { readOpenVersions, readProviderUuids, saveVersions } from '../../store/usage/provider-versions.ts';
import type { Event } from '../../store/usage/unseen-journal.ts';

const BATCH_PROVIDERS = 500;

type Ordered = ProviderChange & { readonly order: number };

export class ProviderChanges {
  readonly #byProvider = new Map<string, Ordered[]>();
  readonly #ofAll: Ordered[] = [];
  #count = 0;

  add(event: Event, atMs: number): void {
    const [before, after] = [partIn(event, 'before'), partIn(event, 'after')];
    if (before && after)
      entryOf(this.#byProvider, event.uuid, () => []).push({ atMs, before, after, order: this.#count++ });
  }

  restate(atMs: number): void {
    this.#ofAll.push({ atMs, before: {}, after: {}, order: this.#count++ });
  }

  async save(transaction: Transaction): Promise<void> {
    const all = this.#ofAll.length > 0 ? await readProviderUuids(transaction) : [];
    for (const uuids of chunksOf(unique([...this.#byProvider.keys(), ...all]), BATCH_PROVIDERS)) {
      const stored = new Map((await readOpenVersions(transaction, uuids)).map((each) => [each.uuid, each]));
      const present = new Map((await readProviders(transaction, uuids)).map((each) => [each.uuid, stateOf(each)]));
      const versions = uuids.flatMap((uuid) => {
        const open = stored.get(uuid);
        const changes = sortedBy([...(this.#byProvider.get(uuid) ?? []), ...this.#ofAll], ({ order }) => order);
        return versionsAfter(uuid, open, changes, present.get(uuid) ?? ABSENT).filter(
          (it) => !isDeepStrictEqual(it, open),
        );
      });
      await saveVersions(transaction, versions);
    }
  }
}

function stateOf({ name, parentUuid, labels, inventories }: Provider): ProviderState {
  return { name, parentUuid, labels: { ...labels }, capacities: capacitiesOf(inventories) };
}

function partIn(event: Payload, side: 'before' | 'after'): Partial<ProviderState> | undefined {
  if (event.kind === 'host.labels') return { labels: event[side] ?? {} };
  if (event.kind === 'provider.inventories') return capacitiesIn(event[side] ?? {});
  if (event.kind !== 'provider.created' && event.kind !== 'provider.updated' && event.kind !== 'provider.deleted')
    return undefined;
  const naming = event[side];
  if (!naming) return ABSENT;
  const { name, parent_provider_uuid: parentUuid, labels, inventories } = naming;
  return { name, parentUuid, ...(labels && { labels }), ...(inventories && capacitiesIn(inventories)) };
}

function capacitiesIn(inventories: object): Pick<ProviderState, 'capacities'> {
  return { capacities: capacitiesOf(Object.entries(inventories as Record<string, InventorySpec>)) };
}
