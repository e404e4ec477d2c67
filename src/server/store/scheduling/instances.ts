// The consumers that a placement script asks about.
import type { Resident } from '../../../core/policy/rule-groups.ts';
import { ALLOCATIONS_JSON, holdsOn } from '../claims/consumers.ts';
import type { Queryable } from '../connection/session.ts';

const SELECT = `SELECT uuid, project_id AS "projectId", consumer_type AS type, labels, ${ALLOCATIONS_JSON} AS allocations
  FROM consumers`;

/** A statement for each way of asking, so that each has an index to go by. */
export function readInstances(
  source: Queryable,
  { project, providers }: { project: string | undefined; providers: readonly string[] | undefined },
  limit: number,
): Promise<Resident[]> {
  if (providers) {
    return source.query(`${SELECT} WHERE ${holdsOn('$1')} AND ($2::text IS NULL OR project_id = $2) LIMIT $3`, [
      providers,
      project,
      limit,
    ]);
  }
  if (project === undefined) return source.query(`${SELECT} ORDER BY uuid LIMIT $1`, [limit]);
  return source.query(`${SELECT} WHERE project_id = $1 LIMIT $2`, [project, limit]);
}
