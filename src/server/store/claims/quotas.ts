// The rows of the projects that have limits, and what must be read beside them to know their use.
import { Fleet } from '../../../core/fleet/fleet.ts';
import { hostsIn } from '../../../core/fleet/hosts.ts';
import type { Allocation } from '../../../core/ledger/consumer.ts';
import { HOLD_TYPE } from '../../../core/ledger/holds.ts';
import { SHARING_TRAIT } from '../../../core/ledger/provider.ts';
import type { HostOf } from '../../../core/ledger/evacuation.ts';
import { type Holder, Quota, type QuotaRow } from '../../../core/ledger/quota.ts';
import { MIGRATION_LABEL } from '../../../core/ledger/stand-ins.ts';
import type { Queryable, Transaction } from '../connection/session.ts';
import { providersOfConsumers } from '../plans/reservations.ts';
import { ALLOCATIONS_JSON, holdsOn } from './consumers.ts';

type Host = NonNullable<ReturnType<HostOf>>;

const HOLDER_COLUMNS = `uuid, project_id AS "projectId", consumer_type AS type, labels, ${ALLOCATIONS_JSON} AS allocations`;
const COLUMNS = 'project_id, limits, limits_per_host, held, to_json(evacuated) AS evacuated';

/** Locks the rows of some projects and of some consumers' projects, and gives them as JSON. It comes after all other locks. */
export const lockedQuotasJson = (projects: string, consumers: string): string => `(
  SELECT json_agg(quota) FROM (
    SELECT ${COLUMNS} FROM quotas
    WHERE EXISTS (SELECT FROM quotas)
      AND project_id = ANY (${projects}::text[] || ARRAY(SELECT project_id FROM consumers WHERE uuid = ANY (${consumers}::uuid[])))
    ORDER BY project_id FOR UPDATE) AS quota)`;

export function readQuotaRows(source: Queryable, projects?: readonly string[]): Promise<QuotaRow[]> {
  return source.query(
    `SELECT ${COLUMNS} FROM quotas WHERE $1::text[] IS NULL OR project_id = ANY ($1) ORDER BY project_id`,
    [projects],
  );
}

/** The consumers of the row `quotas` that count for less than they hold: migrations, their consumers, and the evacuated. */
const MOVING = `to_json(ARRAY(
  WITH migrations AS MATERIALIZED (
    SELECT uuid, project_id, labels ->> '${MIGRATION_LABEL}' AS owner FROM consumers WHERE labels ->> '${MIGRATION_LABEL}' IS NOT NULL)
  SELECT to_json(moving) FROM (
    SELECT ${HOLDER_COLUMNS} FROM consumers
    WHERE uuid = ANY (quotas.evacuated || ARRAY(
      SELECT unnest(ARRAY[uuid, CASE WHEN owner ~ '^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$' THEN owner::uuid END])
      FROM migrations WHERE project_id = quotas.project_id))) AS moving))`;

/** One statement, so that the sums and the moves are of one moment even without the lock. */
function readWithMoving(source: Queryable, projects: readonly string[]): Promise<(QuotaRow & { moving: Holder[] })[]> {
  return source.query(
    `SELECT ${COLUMNS}, ${MOVING} AS moving FROM quotas WHERE project_id = ANY ($1::text[]) ORDER BY project_id`,
    [projects],
  );
}

/** For the limits on whole projects, with no lock. `changing` are the consumers that the caller may change. */
export async function readQuotas(
  source: Queryable,
  fleet: Fleet,
  projects: readonly string[],
  changing: readonly Holder[] = [],
): Promise<Quota[]> {
  const rows = projects.length > 0 ? await readWithMoving(source, projects) : [];
  return rows.map(({ moving, ...row }) => quotaOf(row, [...moving, ...changing], hostsIn(fleet)));
}

/** For rows that are locked. `providers` are all that may be claimed on. */
export async function loadQuotas(
  transaction: Transaction,
  rows: readonly QuotaRow[],
  changing: readonly Holder[],
  providers: readonly string[],
): Promise<Quota[]> {
  const byHost = rows.filter((row) => Object.keys(row.limits_per_host).length > 0).map((row) => row.project_id);
  const evacuated = rows.flatMap((row) => row.evacuated);
  const needsHosts = byHost.length + evacuated.length + changing.length > 0;
  const [withMoving, hosts] = await Promise.all([
    readWithMoving(
      transaction,
      rows.map((row) => row.project_id),
    ),
    needsHosts ? readHosts(transaction, providers, evacuated) : new Map<string, Host>(),
  ]);
  const neighbours =
    byHost.length === 0
      ? []
      : await transaction.query<Holder>(
          `SELECT ${HOLDER_COLUMNS} FROM consumers WHERE ${holdsOn('$1')} AND project_id || '' = ANY ($2::text[])`,
          [[...hosts.keys()], byHost],
        );
  return withMoving.map(({ moving, ...row }) =>
    quotaOf(row, [...moving, ...neighbours, ...changing], (uuid) => hosts.get(uuid)),
  );
}

function quotaOf(row: QuotaRow, holders: readonly Holder[], hostOf: HostOf): Quota {
  const own = holders.filter(({ projectId }) => projectId === row.project_id);
  return new Quota(row, new Map(own.map((each) => [each.uuid, each])).values(), hostOf);
}

/** By provider, the hosts of some providers and consumers, with all of their trees but what shares. */
async function readHosts(
  source: Queryable,
  providers: readonly string[],
  consumers: readonly string[],
): Promise<Map<string, Host>> {
  const rows = await source.query<Host & { provider: string }>(
    `WITH RECURSIVE above AS (
       SELECT uuid, name, state, parent_uuid FROM providers WHERE uuid = ANY ($1::uuid[] || ${providersOfConsumers('$2')})
       UNION SELECT parent.* FROM above, LATERAL (SELECT uuid, name, state, parent_uuid FROM providers WHERE uuid = above.parent_uuid OFFSET 0) AS parent
     ), below AS (
       SELECT uuid AS provider, uuid, name, state FROM above WHERE parent_uuid IS NULL
       UNION ALL SELECT unnest(ARRAY(SELECT uuid FROM providers WHERE parent_uuid = below.provider)), uuid, name, state FROM below
     )
     SELECT provider, uuid, name, state = 'down' AS "isDown" FROM below
     WHERE (SELECT true FROM provider_traits WHERE provider_uuid = provider AND trait = $3) IS NULL`,
    [providers, consumers, SHARING_TRAIT],
  );
  return new Map(rows.map(({ provider, ...host }) => [provider, host]));
}

export function saveQuotas(transaction: Transaction, rows: readonly QuotaRow[]): void {
  if (rows.length === 0) return;
  transaction.send(
    `INSERT INTO quotas SELECT * FROM json_populate_recordset(NULL::quotas, $1)
     ON CONFLICT (project_id) DO UPDATE SET (limits, limits_per_host, held, evacuated) =
       (excluded.limits, excluded.limits_per_host, excluded.held, excluded.evacuated)`,
    [JSON.stringify(rows)],
  );
}

export function deleteQuota(transaction: Transaction, project: string): void {
  transaction.send('DELETE FROM quotas WHERE project_id = $1', [project]);
}

/** Counts a project anew, or all of them. The caller keeps every other writer out. */
export function recountQuotas(transaction: Transaction, project?: string): void {
  transaction.send(
    `UPDATE quotas SET held = coalesce((
       SELECT jsonb_object_agg(resource_class, amount) FROM (
         SELECT resource_class, sum(amount) AS amount FROM consumers JOIN allocations ON consumer_uuid = uuid
         WHERE project_id = quotas.project_id AND consumer_type IS DISTINCT FROM $2 GROUP BY 1) AS sums), '{}')
     WHERE $1::text IS NULL OR project_id = $1`,
    [project, HOLD_TYPE],
  );
}

export function renameInQuotas(transaction: Transaction, from: string, to: string): void {
  const renamed = (column: string): string =>
    `${column} = (${column} - $1::text) || jsonb_strip_nulls(jsonb_build_object($2::text, ${column} -> $1::text))`;
  transaction.send(`UPDATE quotas SET ${['limits', 'limits_per_host', 'held'].map(renamed).join(', ')}`, [from, to]);
}

/** Those that hold some class on two providers. */
export function readDoubled(source: Queryable, project: string): Promise<Holder[]> {
  return source.query(
    `SELECT ${HOLDER_COLUMNS} FROM consumers WHERE project_id = $1
       AND (SELECT count(*) > count(DISTINCT resource_class) FROM allocations WHERE consumer_uuid = uuid)`,
    [project],
  );
}

/** What the projects with a limit per host hold on each provider. */
export function readHostUse(snapshot: Queryable): Promise<(Allocation & { project: string })[]> {
  return snapshot.query(
    `SELECT project_id AS project, provider_uuid AS provider, resource_class AS "resourceClass", sum(amount) AS amount
     FROM consumers JOIN allocations ON consumer_uuid = uuid
     WHERE project_id = ANY (ARRAY(SELECT project_id FROM quotas WHERE limits_per_host <> '{}')) GROUP BY 1, 2, 3`,
  );
}
