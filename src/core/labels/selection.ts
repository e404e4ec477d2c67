// What a selector's keys mean for a host and for a consumer.
import { ALIAS_LABEL, labelIn, NAME_LABEL } from '../../support/labels.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import type { Labels } from './labels.ts';
import { selects, type Selector } from './selector.ts';

/** As much of a consumer as selectors, rules and scripts see. */
export type Subject = Pick<Consumer, 'uuid' | 'projectId' | 'type' | 'labels'>;

export function selectsHost(selector: Selector, tree: Tree): boolean {
  const { root, providers } = tree;
  return selects(selector, (key) => {
    if (key === '@name' || key === '@host') return namesOf(tree);
    if (key === '@state') return [root.state];
    if (key === '@trait') return providers.flatMap(({ traits }) => [...traits]);
    if (key === '@aggregate') return providers.flatMap(({ aggregates }) => [...aggregates]);
    return labelValues(root.labels, key);
  });
}

export function selectsConsumer(selector: Selector, subject: Subject, hosts: readonly Tree[] = []): boolean {
  return selects(selector, (key) => (key === '@host' ? hosts.flatMap(namesOf) : valuesOf(subject, key)));
}

/** For any key but @host, which depends on where the consumer is. */
export function valuesOf({ uuid, projectId, type, labels }: Subject, key: string): string[] {
  // Whoever names a guest must not be able to pass it off as another by that one's UUID.
  if (key === '@name') return [uuid, ...labelValues(labels, NAME_LABEL).filter((name) => canonicalUuid(name) !== name)];
  if (key === '@project') return [projectId];
  if (key === '@type') return [type ?? 'unknown'];
  return labelValues(labels, key);
}

function namesOf({ root }: Tree): string[] {
  return [root.name, ...labelValues(root.labels, ALIAS_LABEL)];
}

function labelValues(labels: Labels, key: string): string[] {
  const value = labelIn(labels, key);
  return value === undefined ? [] : [value];
}
