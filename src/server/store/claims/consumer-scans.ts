// Reading many consumers, a page at a time, within one snapshot.
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { HOLD_TYPE } from '../../../core/ledger/holds.ts';
import { MIGRATION_LABEL } from '../../../core/ledger/stand-ins.ts';
import type { Rule } from '../../../core/policy/policy.ts';
import type { Regrouping } from '../../../core/policy/regrouping.ts';
import { forEachPaced } from '../../../support/pacing.ts';
import { pagesOf, type Queryable } from '../connection/session.ts';
import { CONSUMER_COLUMNS, holdsOn, type StoredConsumer } from './consumers.ts';
import { selectorSql } from './selector-sql.ts';

const MAX_CONDITION_VALUES = 5000;

export function scanConsumers(snapshot: Queryable): AsyncGenerator<StoredConsumer[]> {
  return scan(snapshot, 'true', []);
}

export function scanHolders(snapshot: Queryable, providers: readonly string[]): AsyncGenerator<StoredConsumer[]> {
  return scan(snapshot, holdsOn('$1'), [providers]);
}

/** Every hold and migration comes too, since its own name and type are not those that the rules see. */
export async function* scanMembers(
  snapshot: Queryable,
  fleet: Fleet,
  rules: readonly Rule[],
): AsyncGenerator<StoredConsumer[]> {
  if (rules.length === 0) return;
  const values: unknown[] = [HOLD_TYPE];
  const conditions = rules.map(({ members }) => selectorSql(members, fleet, (value) => `$${values.push(value)}`));
  const condition = ['consumer_type = $1', `labels ->> '${MIGRATION_LABEL}' IS NOT NULL`, ...conditions].join(' OR ');
  // Callers try the rules on each consumer themselves, so a long condition only costs more than it saves.
  yield* values.length > MAX_CONDITION_VALUES ? scanConsumers(snapshot) : scan(snapshot, condition, values);
}

/** In the order of their own index. The planner takes nearly every consumer for a migration, and would not use it otherwise. */
export function scanMigrations(snapshot: Queryable): AsyncGenerator<StoredConsumer[]> {
  const label = `labels ->> '${MIGRATION_LABEL}'`;
  return scan(snapshot, `${label} IS NOT NULL`, [], label);
}

export async function loadRuleGroups(snapshot: Queryable, fleet: Fleet, regrouping: Regrouping): Promise<Regrouping> {
  const rules = regrouping.policy.rules.filter(({ kind }) => kind !== 'locate');
  await forEachPaced(scanMembers(snapshot, fleet, rules), (consumer) => regrouping.addScanned(consumer));
  return regrouping;
}

function scan(
  snapshot: Queryable,
  condition: string,
  values: unknown[],
  order = 'uuid',
): AsyncGenerator<StoredConsumer[]> {
  return pagesOf(
    snapshot,
    'scanned',
    `SELECT ${CONSUMER_COLUMNS} FROM consumers WHERE ${condition} ORDER BY ${order}`,
    values,
  );
}
