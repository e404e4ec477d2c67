import type { Headroom, Resilience } from '../../../api/schemas.ts';
import { Fleet } from '../../../core/fleet/fleet.ts';
import { type Newcomers, countMore, describeTally } from '../../../core/plans/headroom.ts';
import { judgeDomains, type Loss } from '../../../core/plans/resilience.ts';
import { headroomAfterLoss } from '../../../core/plans/survival.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { paced, pacer } from '../../../support/pacing.ts';
import type { Service } from '../service.ts';
import { inTurn, readPlanInputs, checkedLabelKeyIn } from './plan-inputs.ts';

/** `by` is "host" or "label:KEY". */
export function judgeResilience(service: Service, by: string, assumeSameResources: boolean): Promise<Resilience> {
  return inTurn(async () => {
    const fleet = await service.mirror.currentWithGroups();
    const loss = await readLoss(service, fleet, by, assumeSameResources);
    const domains = await judgeDomains(new FleetDraft(fleet), loss, pacer());
    const notes =
      fleet.policy.document.script === null
        ? []
        : ['The placement script was not asked, and may refuse some of these moves.'];
    return { by, notes, resilient: domains.every(({ stranded_count }) => stranded_count === 0), domains };
  });
}

/** `survive` is as `by` above. */
export async function countHeadroom(
  service: Service,
  newcomers: Newcomers,
  survive: string | undefined,
): Promise<Headroom> {
  if (survive !== undefined) {
    return inTurn(async () => {
      const fleet = await service.mirror.currentWithGroups();
      return headroomAfterLoss(fleet, newcomers, await readLoss(service, fleet, survive, true), pacer());
    });
  }
  const draft = new FleetDraft(await service.mirror.currentWithGroups());
  return paced(describeTally(draft, newcomers, await paced(countMore(draft, newcomers))));
}

async function readLoss(service: Service, fleet: Fleet, by: string, assumeSameResources: boolean): Promise<Loss> {
  const across = checkedLabelKeyIn(by, fleet);
  return { across, assumeSameResources, ...(await readPlanInputs(service, [...fleet.trees.values()])) };
}
