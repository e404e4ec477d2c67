// The two ways to learn the fleet: whole, or what has changed since a known snapshot.
import { Fleet } from '../../../core/fleet/fleet.ts';
import type { ConsumerRecord } from '../../../core/ledger/consumer.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { Regrouping } from '../../../core/policy/regrouping.ts';
import { loadRuleGroups } from '../claims/consumer-scans.ts';
import { readHostUse } from '../claims/quotas.ts';
import { type Queryable, queryOne } from '../connection/session.ts';
import { VOCABULARY_JSON, vocabularyFrom, type VocabularyRow } from '../providers/names.ts';
import { providerFrom, readAllProviders, SELECT_PROVIDERS, type ProviderRow } from '../providers/providers.ts';
import { adoptRules, RULES_JSON, type RulesRow } from '../scheduling/policy.ts';
import type { Payload } from './journal.ts';

/** Past this many unseen rows, a reload is cheaper than reading them. */
export const MAX_CATCH_UP_ROWS = 100_000;

/** The moment that a read saw, and the server that it saw it on. */
export interface Position {
  /** A pg_snapshot: "xmin:xmax:in-progress ids". */
  readonly snapshot: string;
  /** Differs after a restart, a failover or a restore. */
  readonly server: string;
  /** The highest transaction id among the pruned rows. */
  readonly prunedXid: string | null;
}

export interface Changes extends Position {
  /** In the order written, which for any one consumer is the order committed. */
  readonly events: {
    kind: Payload['kind'];
    consumer?: string;
    before?: ConsumerRecord | null | undefined;
    after?: ConsumerRecord | null | undefined;
  }[];
  /** The providers that the events name: the current state of those that still exist, and the UUIDs of the others. */
  readonly providers: Provider[];
  readonly removed: string[];
  readonly vocabulary: VocabularyRow | null;
  readonly rules: RulesRow | null;
}

export interface Writer {
  readonly xid: string;
  readonly rows: number;
}

type ChangesRow = Omit<Changes, 'providers' | 'removed'> & { touched: string[]; providers: ProviderRow[] };

const ERA = 'era AS MATERIALIZED (SELECT journal_epoch() AS epoch)';
export const STARTED = "date_part('epoch', pg_postmaster_start_time())";
const POSITION_COLUMNS = `
  pg_current_snapshot()::text AS snapshot,
  era.epoch || ' ' || ${STARTED} AS server,
  (SELECT last_xid::text FROM journal_horizons WHERE epoch = era.epoch) AS "prunedXid"`;

/**
 * Row ids commit out of order, so paging by them would skip rows. These are the rows whose transactions
 * the snapshot in $1 could not see: those in progress then, and all that began later. Each of the former is looked up by
 * itself: for `= ANY`, a plan made while the journal was small reads all of it.
 */
const unseenRows = (columns: string): string => `
  SELECT ${columns} FROM journal WHERE epoch = (SELECT epoch FROM era) AND xid >= pg_snapshot_xmax($1::pg_snapshot)
  UNION ALL
  SELECT own.* FROM pg_snapshot_xip($1::pg_snapshot) AS running, LATERAL (
    SELECT ${columns} FROM journal WHERE epoch = (SELECT epoch FROM era) AND xid = running OFFSET 0) AS own
  LIMIT ${MAX_CATCH_UP_ROWS}`;

export async function readChanges(source: Queryable, since: Position): Promise<Changes> {
  const { touched, providers, ...changes } = await queryOne<ChangesRow>(
    source,
    `WITH ${ERA},
     unseen AS MATERIALIZED (${unseenRows('id, kind, consumer_uuid, provider_uuids, before, after')}),
     touched AS MATERIALIZED (SELECT ARRAY(SELECT DISTINCT unnest(provider_uuids) FROM unseen) AS uuids)
     SELECT ${POSITION_COLUMNS},
       to_json(ARRAY(
         SELECT CASE WHEN consumer_uuid IS NULL THEN json_build_object('kind', kind)
           ELSE json_build_object('kind', kind, 'consumer', consumer_uuid, 'before', before, 'after', after) END
         FROM unseen ORDER BY id)) AS events,
       to_json(uuids) AS touched,
       (SELECT coalesce(json_agg(provider ORDER BY ordinal), '[]')
        FROM (${SELECT_PROVIDERS} WHERE uuid = ANY (uuids)) AS provider) AS providers,
       (SELECT ${VOCABULARY_JSON} WHERE EXISTS (SELECT FROM unseen WHERE kind ^@ 'trait.' OR kind ^@ 'resource_class.')) AS vocabulary,
       (SELECT ${RULES_JSON} WHERE EXISTS (SELECT FROM unseen WHERE kind ^@ 'policy.' OR kind ^@ 'source.' OR kind ^@ 'template.' OR kind = 'project.limits')) AS rules
     FROM era, touched`,
    [since.snapshot],
  );
  const present = new Set(providers.map(({ uuid }) => uuid));
  return { ...changes, providers: providers.map(providerFrom), removed: touched.filter((uuid) => !present.has(uuid)) };
}

/** Only which transactions have journalled, in the order written, and how many rows each. */
export function readWriters(source: Queryable, since: Position): Promise<Position & { writers: Writer[] }> {
  return queryOne(
    source,
    `WITH ${ERA} SELECT ${POSITION_COLUMNS}, to_json(ARRAY(
       SELECT json_build_object('xid', xid, 'rows', count(*)) FROM (${unseenRows('id, xid')}) AS unseen
       GROUP BY xid ORDER BY min(id))) AS writers
     FROM era`,
    [since.snapshot],
  );
}

/** Whether no transaction at all has ended since. It costs a fifth of asking what has changed. */
export async function isStillAt(source: Queryable, { snapshot, server }: Position): Promise<boolean> {
  const { isStill } = await queryOne<{ isStill: boolean }>(
    source,
    `SELECT pg_current_snapshot()::text = $1 AND ${STARTED}::text = split_part($2, ' ', 2) AS "isStill"`,
    [snapshot, server],
  );
  return isStill;
}

export async function readFleet(snapshot: Queryable): Promise<{ fleet: Fleet; position: Position; now: Date }> {
  const head = await queryOne<Position & { vocabulary: VocabularyRow; rules: RulesRow; now: Date }>(
    snapshot,
    `WITH ${ERA} SELECT ${POSITION_COLUMNS}, ${VOCABULARY_JSON} AS vocabulary, ${RULES_JSON} AS rules, now() FROM era`,
  );
  const { vocabulary, rules, now, ...position } = head;
  const fleet = new Fleet(vocabularyFrom(vocabulary), await readAllProviders(snapshot));
  adoptRules(fleet, rules);
  if (fleet.nextPolicy) fleet.finishRegrouping(await loadRuleGroups(snapshot, fleet, new Regrouping(fleet.nextPolicy)));
  for (const row of await readUsageTotals(snapshot)) fleet.usage.add(row, row.consumers, Object.entries(row.resources));
  for (const row of await readHostUse(snapshot)) fleet.hostUse.count(row.project, [row], 1);
  return { fleet, position, now };
}

interface UsageRow extends Pick<ConsumerRecord, 'project_id' | 'user_id' | 'consumer_type'> {
  readonly consumers: number;
  readonly resources: Record<string, number>;
}

function readUsageTotals(snapshot: Queryable): Promise<UsageRow[]> {
  return snapshot.query(
    `SELECT project_id, user_id, consumer_type, count(*) AS consumers, '{}'::json AS resources
     FROM consumers GROUP BY 1, 2, 3
     UNION ALL
     SELECT project_id, user_id, consumer_type, 0, json_object_agg(resource_class, amount)
     FROM (
       SELECT project_id, user_id, consumer_type, resource_class, sum(amount) AS amount
       FROM consumers JOIN allocations ON consumer_uuid = uuid GROUP BY 1, 2, 3, 4
     ) AS totals
     GROUP BY 1, 2, 3`,
  );
}
