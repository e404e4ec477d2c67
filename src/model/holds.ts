// A hold keeps a move's destination free. It is a consumer of its own, which stands in for the one that will come.
import { labelIn, type Labels } from './labels.ts';
import type { Subject } from './selection.ts';

export const HOLD_TYPE = 'BERTH_HOLD';
export const HELD_FOR_LABEL = 'berth/held-for';
const HELD_TYPE_LABEL = 'berth/held-type';

export function isHold({ type }: Pick<Subject, 'type'>): boolean {
  return type === HOLD_TYPE;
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
