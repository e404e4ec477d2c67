// How all plans are getting on, for monitoring.
import type { StepState } from '../../../api/schemas.ts';
import { type Queryable, queryOne } from '../connection/session.ts';
import { IS_OPEN } from './steps.ts';

export interface StepTally {
  readonly byState: Partial<Record<StepState, number>>;
  /** Zero if none is open. */
  readonly oldestOpenSeconds: number;
  /** For each plan that has open steps and is not paused, the time since one of its steps opened or ended. */
  readonly idlePlans: readonly { readonly plan: number; readonly seconds: number }[];
}

export function readStepTally(source: Queryable): Promise<StepTally> {
  return queryOne<StepTally>(
    source,
    `SELECT (SELECT coalesce(json_object_agg(state, count), '{}')
         FROM (SELECT state, count(*) FROM steps GROUP BY state) AS counted) AS "byState",
       (SELECT greatest(0, date_part('epoch', now() - min(opened_at))) FROM steps WHERE ${IS_OPEN}) AS "oldestOpenSeconds",
       (SELECT coalesce(json_agg(idle ORDER BY plan), '[]') FROM (
          SELECT id AS plan, (SELECT greatest(0, date_part('epoch', now() - max(greatest(opened_at, finished_at))))
            FROM steps WHERE plan_id = plans.id) AS seconds
          FROM plans WHERE id = ANY (ARRAY(SELECT DISTINCT plan_id FROM steps WHERE ${IS_OPEN})) AND pause IS NULL) AS idle
       ) AS "idlePlans"`,
    [],
  );
}
