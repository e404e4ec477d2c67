import type { ConsumerEvent } from '../../api/schemas.ts';
import { NO_LABELS, type Labels } from '../labels/labels.ts';

/** Stands for the project and the user of a consumer that was claimed without them. */
export const NO_OWNER = '00000000-0000-0000-0000-000000000000';

/** For a consumer that Berth places or a source brings. No audit against Nova judges it. */
export const DEFAULT_TYPE = 'BERTH';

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
  readonly labels: Labels;
  /** Null unless Berth once chose its host, or a source described it. It outlasts a resize, so read it through placementOf. */
  readonly placement: StoredPlacement | null;
  readonly source?: ConsumerMark | null | undefined;
}

/** What a source has said of a consumer, and so may take back. It is stored. */
export interface ConsumerMark {
  readonly name: string;
  readonly labels: Labels;
  /** Whether the source gave its allocations. If not, the platform writes them itself. */
  readonly allocates: boolean;
  /** It equals the consumer's time of change until somebody else writes it. */
  readonly writtenAtMs: number;
}

/** What is kept of a consumer that has ended, for when its UUID is claimed again through Placement's routes. */
export type FormerConsumer = Pick<Consumer, 'labels' | 'placement' | 'source'>;

/** The /allocation_candidates grammar as JSON. */
export type RequestDocument = Readonly<Record<string, unknown>>;

/** What lets Berth move a consumer, and answer a repeated request as it did the first. */
export interface StoredPlacement {
  readonly request: RequestDocument;
  /** As they were asked for. */
  readonly labels: Labels;
  /** Absent for a consumer that Berth did not place. */
  readonly explanation?: object;
  /** Shared by consumers that were placed all or none, if the host of any had yet to start. */
  readonly group?: string | undefined;
  /** Set once somebody other than Berth has written its allocations. */
  readonly claimedDirectly?: true;
}

/** By resource class. */
export type Amounts = Readonly<Record<string, number>>;

/** Amounts by provider UUID, then by resource class. */
export type Holdings = Record<string, Record<string, number>>;

/** A consumer as the journal keeps it. Its labels are left out when there are none. */
export type ConsumerRecord = NonNullable<ConsumerEvent['after']>;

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
    labels: Object.keys(consumer.labels).length > 0 ? consumer.labels : undefined,
  };
}

export function consumerFrom(uuid: string, record: ConsumerRecord): Omit<Consumer, 'placement'> {
  const { project_id: projectId, user_id: userId, consumer_type: type, generation, labels = NO_LABELS } = record;
  return { uuid, projectId, userId, type, generation, labels, allocations: allocationsOf(record.allocations) };
}

/** Amounts by class, wherever they are held. */
export function amountsOf(allocations: readonly Omit<Allocation, 'provider'>[]): Record<string, number> {
  const amounts: Record<string, number> = {};
  for (const { resourceClass, amount } of allocations) amounts[resourceClass] = (amounts[resourceClass] ?? 0) + amount;
  return amounts;
}

export function allocationsOf(holdings: Holdings): Allocation[] {
  const allocations: Allocation[] = [];
  for (const [provider, resources] of Object.entries(holdings))
    for (const resourceClass in resources)
      allocations.push({ provider, resourceClass, amount: resources[resourceClass]! });
  return allocations;
}
