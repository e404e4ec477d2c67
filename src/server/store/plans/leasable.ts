// Which steps an executor may take.
import type { LeaseRequest, StepKind } from '../../../api/schemas.ts';
import type { Step } from '../../../core/plans/step.ts';
import { SOURCE_LABEL } from '../../../support/labels.ts';
import { type Queryable, queryOne } from '../connection/session.ts';
import { IS_OPEN, selectSteps } from './steps.ts';

/** An executor that names no kinds was written before there were more. */
const FIRST_KINDS: readonly StepKind[] = ['move', 'stop', 'start_host', 'stop_host'];

type StepFilter = Pick<LeaseRequest, 'plan' | 'source' | 'kinds'>;

/** A pause does not keep a consumer stopped. */
const IS_ASKED_FOR = `($1::bigint IS NULL OR plan_id = $1) AND kind = ANY ($3::text[])
  AND ($2::text IS NULL OR NOT EXISTS (SELECT FROM providers WHERE uuid = ANY (host_uuids) AND source ->> 'name' <> $2))
  AND ($2::text IS NULL OR kind NOT IN ('start_host', 'stop_host') OR action #>> '{host,labels,${SOURCE_LABEL}}' = $2)
  AND (plan_id <> ALL (ARRAY(SELECT id FROM plans WHERE pause IS NOT NULL)) OR (kind = 'start' AND state <> 'waiting'))`;

function valuesOf({ plan, source, kinds = FIRST_KINDS }: StepFilter): unknown[] {
  return [plan, source, kinds];
}

/** A step whose lease has expired may still be running, so it comes first, and keeps its hosts meanwhile. */
export async function readLeasable(source: Queryable, filter: StepFilter): Promise<Step | undefined> {
  const [step] = await selectSteps(
    source,
    `WHERE id = coalesce(
       (SELECT id FROM steps WHERE state = 'running' AND lease_expires_at <= clock_timestamp()
          AND ${IS_ASKED_FOR} ORDER BY id LIMIT 1),
       (SELECT id FROM steps WHERE state = 'pending' AND ${IS_ASKED_FOR}
          AND (lease_expires_at IS NULL OR lease_expires_at <= clock_timestamp())
          AND NOT host_uuids && ARRAY(SELECT unnest(host_uuids) FROM steps WHERE state = 'running')
        ORDER BY id LIMIT 1))`,
    valuesOf(filter),
  );
  return step;
}

/** A roll that has turns to come counts for one at least, since any of them may bring steps of any kind. */
export async function countOpen(source: Queryable, filter: StepFilter): Promise<number> {
  const row = await queryOne<{ count: number }>(
    source,
    `SELECT greatest(
       (SELECT count(*) FROM steps WHERE ${IS_OPEN} AND ${IS_ASKED_FOR})
         + (SELECT count(*) FROM steps WHERE plan_id = ANY (ids) AND state = 'proposed' AND kind = ANY ($3::text[])),
       cardinality(ids)) AS count
     FROM (SELECT ARRAY(
       SELECT id FROM plans WHERE roll IS NOT NULL AND pause IS NULL AND ($1::bigint IS NULL OR id = $1)) AS ids) AS rolling`,
    valuesOf(filter),
  );
  return row.count;
}
