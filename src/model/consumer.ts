/** Stands for the project and the user of a consumer that was claimed without them. */
export const NO_OWNER = '00000000-0000-0000-0000-000000000000';

export interface Allocation {
  readonly provider: string;
  readonly resourceClass: string;
  readonly amount: number;
}

/** A consumer exists for exactly as long as it holds something. */
export interface Consumer {
  readonly uuid: string;
  readonly projectId: string;
  readonly userId: string;
  readonly type: string | null;
  readonly generation: number;
  readonly allocations: readonly Allocation[];
}

/** Amounts by provider UUID, then by resource class. */
export type Holdings = Record<string, Record<string, number>>;

/** A consumer as the journal keeps it. */
export interface ConsumerRecord {
  readonly project_id: string;
  readonly user_id: string;
  readonly consumer_type: string | null;
  readonly generation: number;
  readonly allocations: Holdings;
}

export function holdingsOf(allocations: readonly Allocation[]): Holdings {
  const holdings: Holdings = {};
  for (const { provider, resourceClass, amount } of allocations) {
    const resources = (holdings[provider] ??= {});
    resources[resourceClass] = (resources[resourceClass] ?? 0) + amount;
  }
  return holdings;
}

export function recordOf(consumer: Consumer): ConsumerRecord {
  return {
    project_id: consumer.projectId,
    user_id: consumer.userId,
    consumer_type: consumer.type,
    generation: consumer.generation,
    allocations: holdingsOf(consumer.allocations),
  };
}

export function allocationsOf(holdings: Holdings): Allocation[] {
  return Object.entries(holdings).flatMap(([provider, resources]) =>
    Object.entries(resources).map(([resourceClass, amount]) => ({ provider, resourceClass, amount })),
  );
}
