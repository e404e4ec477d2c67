// A hold keeps a move's destination free. It is a consumer of its own, which stands in for the one that will come.
import { labelIn, type Labels } from './labels.ts';
import type { Subject } from './selection.ts';

export const HOLD_TYPE = 'BERTH_HOLD';
const HELD_FOR_LABEL = 'berth/held-for';
const HELD_TYPE_LABEL = 'berth/held-type';
const HOLD_UUID_MASK = 0x686f_6c64;

export function isHold({ type }: Pick<Subject, 'type'>): boolean {
  return type === HOLD_TYPE;
}

/** It follows from the consumer's, so the primary key sees to it that nobody has two moves at once. */
export function holdUuidFor(consumer: string): string {
  const start = (Number.parseInt(consumer.slice(0, 8), 16) ^ HOLD_UUID_MASK) >>> 0;
  return start.toString(16).padStart(8, '0') + consumer.slice(8);
}

export function holdLabelsFor({ uuid, type, labels }: Subject): Labels {
  return { ...labels, [HELD_FOR_LABEL]: uuid, [HELD_TYPE_LABEL]: type ?? 'unknown' };
}

/** Who rules and scripts take a consumer for: itself, or the one that it holds room for. */
export function standsFor(consumer: Subject): Subject {
  const uuid = isHold(consumer) ? labelIn(consumer.labels, HELD_FOR_LABEL) : undefined;
  if (uuid === undefined) return consumer;
  const { [HELD_FOR_LABEL]: _uuid, [HELD_TYPE_LABEL]: type = null, ...labels } = consumer.labels;
  return { uuid, projectId: consumer.projectId, type, labels };
}
