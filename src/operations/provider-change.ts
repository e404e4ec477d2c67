import type { Provider } from '../model/provider.ts';
import * as refuse from '../model/refusals.ts';
import type { Author } from '../store/journal.ts';
import { lockProvider } from '../store/providers.ts';
import type { Transaction } from '../store/session.ts';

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
