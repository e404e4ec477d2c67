// What a caller asks to have placed, and what must be read before its hosts are chosen.
import { Fleet } from '../../../core/fleet/fleet.ts';
import { sameLabels } from '../../../core/labels/labels.ts';
import { holdUuidFor } from '../../../core/ledger/holds.ts';
import { Quota } from '../../../core/ledger/quota.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { standsFor } from '../../../core/ledger/stand-ins.ts';
import { type ConsumerSpec, differenceFrom } from '../../../core/scheduling/decide-placement.ts';
import { resizeFault } from '../../../core/scheduling/resize.ts';
import { unique } from '../../../support/collections.ts';
import { type StoredConsumer, readConsumers, readMigrationsOf } from '../../store/claims/consumers.ts';
import { readQuotas } from '../../store/claims/quotas.ts';
import type { Queryable } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';

/** The labels and the type of one that is resized stay, unless they are given. */
export interface AskedConsumer extends ConsumerSpec {
  readonly keeps: { readonly labels: boolean; readonly type: boolean };
}

export interface Order {
  readonly author: Author;
  readonly specs: readonly AskedConsumer[];
  readonly allowNewHosts: boolean;
  readonly replace: boolean;
}

export interface Resolved {
  readonly specs: readonly AskedConsumer[];
  /** With their holds. */
  readonly stored: ReadonlyMap<string, StoredConsumer>;
}

/** Reads the consumers of an order, and with `replace` marks those that are to be resized. */
export async function resolveOrder(
  source: Queryable,
  fleet: Fleet,
  { specs, replace }: Order,
): Promise<Resolved | Refusal> {
  const uuids = specs.map(({ uuid }) => uuid);
  const [consumers, migrations] = await Promise.all([
    readConsumers(source, withHolds(uuids)),
    readMigrationsOf(source, uuids),
  ]);
  const stored = new Map(consumers.map((consumer) => [consumer.uuid, consumer]));
  const resolved: AskedConsumer[] = [];
  for (const asked of specs) {
    const consumer = replace ? stored.get(asked.uuid) : undefined;
    const { labels, type } = asked.keeps;
    const spec = {
      ...asked,
      ...(consumer && labels && { labels: consumer.labels }),
      ...(consumer && type && { type: consumer.type }),
    };
    const isResize =
      consumer !== undefined &&
      (differenceFrom(fleet, consumer, spec) !== undefined || !sameLabels(consumer.labels, spec.labels));
    const moving = [...consumers, ...migrations].filter(
      (each) => isResize && each !== consumer && standsFor(each).uuid === spec.uuid,
    );
    const fault = isResize && resizeFault(fleet, consumer, spec, moving);
    if (fault) return fault;
    resolved.push({ ...spec, replaces: isResize ? consumer : undefined });
  }
  return { specs: resolved, stored };
}

export function withHolds(uuids: readonly string[]): string[] {
  return uuids.flatMap((uuid) => [uuid, holdUuidFor(uuid)]);
}

/** They are read with no lock, to refuse early. The commit checks again. */
export function quotasFor(source: Queryable, fleet: Fleet, specs: readonly ConsumerSpec[]): Promise<Quota[]> {
  const projects = unique(specs.map(({ projectId }) => projectId)).filter((id) => fleet.limited.has(id));
  return readQuotas(
    source,
    fleet,
    projects,
    specs.flatMap(({ replaces }) => replaces ?? []),
  );
}
