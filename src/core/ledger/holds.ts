// A hold keeps a move's destination free. The ledger keeps it as a consumer, which stands in for the one that will come.
import type { Subject } from '../labels/selection.ts';
import type { Allocation } from './consumer.ts';

export const HOLD_TYPE = 'BERTH_HOLD';
const HOLD_UUID_MASK = 0x686f_6c64;

/** The room kept for a consumer, from the first lease of its step to the step's end. Its hold may be absent meanwhile. */
export interface Reservation {
  /** The providers on which a claim means that the consumer has arrived. */
  readonly destination: readonly string[];
  /** What the hold takes while the consumer is not there. */
  readonly allocations: readonly Allocation[];
  /** Whether anybody has written the consumer's allocations since the first lease, even to put them back. */
  readonly isRewritten: boolean;
}

export function isHold({ type }: Pick<Subject, 'type'>): boolean {
  return type === HOLD_TYPE;
}

/** It follows from the consumer's, so the primary key sees to it that nobody has two moves at once. */
export function holdUuidFor(consumer: string): string {
  const start = (Number.parseInt(consumer.slice(0, 8), 16) ^ HOLD_UUID_MASK) >>> 0;
  return start.toString(16).padStart(8, '0') + consumer.slice(8);
}

export function hasArrived({ destination }: Reservation, allocations: readonly Allocation[] = []): boolean {
  return allocations.some(({ provider }) => destination.includes(provider));
}
