import type { Provider } from '../../../core/ledger/provider.ts';
import * as refuse from '../../../core/ledger/refusals.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import { lockProvider } from '../../store/providers/providers.ts';

/** Who changes which provider, and the generation they last saw, if they give one. */
export interface ProviderEdit {
  readonly author: Author;
  readonly uuid: string;
  readonly generation?: number | undefined;
}

export async function lockForEdit(transaction: Transaction, { uuid, generation }: ProviderEdit): Promise<Provider> {
  const provider = await lockProvider(transaction, uuid);
  if (!provider) throw refuse.providerNotFound(uuid);
  if (generation !== undefined && generation !== provider.generation) {
    throw refuse.providerGenerationConflict(uuid, provider.generation, generation);
  }
  return provider;
}
