import type { Headroom, Resilience } from '../../../api/schemas.ts';
import { Fleet } from '../../../core/fleet/fleet.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { type Newcomers, countMore, describeTally } from '../../../core/plans/headroom.ts';
import { judgeDomains, type Loss } from '../../../core/plans/resilience.ts';
import { headroomAfterLoss } from '../../../core/plans/survival.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { LABEL_KEY, labelIn } from '../../../support/labels.ts';
import { paced, pacer } from '../../../support/pacing.ts';
import { excerpt } from '../../../support/text.ts';
import type { Service } from '../service.ts';
import { inTurn, readPlanInputs } from './plan-inputs.ts';

/** `by` is "host" or "label:KEY". */
export function judgeResilience(service: Service, by: string, assumeSameResources: boolean): Promise<Resilience> {
  return inTurn(async () => {
    const fleet = await service.mirror.current();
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
      const fleet = await service.mirror.current();
      return headroomAfterLoss(fleet, newcomers, await readLoss(service, fleet, survive, true), pacer());
    });
  }
  const draft = new FleetDraft(await service.mirror.current());
  return paced(describeTally(draft, newcomers, await paced(countMore(draft, newcomers))));
}

async function readLoss(service: Service, fleet: Fleet, by: string, assumeSameResources: boolean): Promise<Loss> {
  const across = by === 'host' ? undefined : by.slice('label:'.length);
  const hosts = [...fleet.trees.values()];
  // A mistyped key would quietly give the answer by host, which is the more comforting one.
  if (
    across !== undefined &&
    (!LABEL_KEY.test(across) ||
      (hosts.length > 0 && hosts.every(({ root }) => labelIn(root.labels, across) === undefined)))
  ) {
    throw new Refusal(400, `No host has the label '${excerpt(across)}'.`, 'berth.no_hosts_selected');
  }
  return { across, assumeSameResources, ...(await readPlanInputs(service, hosts)) };
}
