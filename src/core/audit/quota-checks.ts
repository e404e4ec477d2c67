// Projects that hold more than their limits, as after a lowered limit, a sync or an undo.
import { entryOf, visiting } from '../../support/collections.ts';
import { Fleet } from '../fleet/fleet.ts';
import { hostsIn } from '../fleet/hosts.ts';
import type { HostOf } from '../ledger/evacuation.ts';
import { type Excess, type Holder, Quota, type QuotaRow } from '../ledger/quota.ts';
import { standsFor } from '../ledger/stand-ins.ts';
import { type Finding, about } from './findings.ts';

export class QuotaChecks {
  readonly #limits: ReadonlyMap<string, QuotaRow>;
  readonly #hostOf: HostOf;
  readonly #holders = new Map<string, Holder[]>();

  constructor(fleet: Fleet, rows: readonly QuotaRow[]) {
    this.#limits = new Map(rows.map((row) => [row.project_id, row]));
    this.#hostOf = hostsIn(fleet);
  }

  see({ uuid, projectId, type, labels, allocations }: Holder): void {
    if (this.#limits.has(projectId))
      entryOf(this.#holders, projectId, () => []).push({ uuid, projectId, type, labels, allocations });
  }

  *finish(): Generator<void, Finding[]> {
    const findings: Finding[] = [];
    for (const [project, holders] of this.#holders) {
      const quota = new Quota({ ...this.#limits.get(project)!, held: {}, evacuated: [] }, [], this.#hostOf);
      const evacuated = new Set(this.#limits.get(project)!.evacuated);
      yield* visiting(holders, (after) =>
        quota.apply([{ before: undefined, after, isObserved: evacuated.has(standsFor(after).uuid) }]),
      );
      for (const excess of quota.excesses()) findings.push(findingFor(excess));
    }
    return findings;
  }
}

function findingFor({ project_id, resource_class, limit, used, host }: Excess): Finding {
  return {
    kind: 'over_quota',
    ...about(null, host),
    project_id,
    resource_class,
    action: 'none',
    detail: `Project ${project_id} uses ${resource_class} ${used}${host ? ` on ${host.name}, and its limit per host` : ', and its limit'} is ${limit}.`,
    next_step: 'Release or shrink some of its consumers, or raise the limit. Until then it gets no more.',
    figures: { used, limit },
  };
}
