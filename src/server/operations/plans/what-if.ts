import type { Headroom, Resilience } from '../../../api/schemas.ts';
import type { CandidateRequest } from '../../../core/candidates/request.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { headroom } from '../../../core/plans/headroom.ts';
import { judgeDomains } from '../../../core/plans/resilience.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { LABEL_KEY, labelIn } from '../../../support/labels.ts';
import { paced, pacer } from '../../../support/pacing.ts';
import { excerpt } from '../../../support/text.ts';
import type { Service } from '../service.ts';
import { inTurn, readPlanInputs } from './plan-inputs.ts';

/** `by` is "host" or "label:KEY". */
export function judgeResilience(service: Service, by: string, assumeSameResources: boolean): Promise<Resilience> {
  return inTurn(async () => {
    const across = by === 'host' ? undefined : by.slice('label:'.length);
    const fleet = await service.mirror.current();
    const hosts = [...fleet.trees.values()];
    // A mistyped key would quietly give the answer by host, which is the more comforting one.
    if (
      across !== undefined &&
      (!LABEL_KEY.test(across) ||
        (hosts.length > 0 && hosts.every(({ root }) => labelIn(root.labels, across) === undefined)))
    ) {
      throw new Refusal(400, `No host has the label '${excerpt(across)}'.`, 'berth.no_hosts_selected');
    }
    const { consumers } = await readPlanInputs(service, hosts);
    const domains = await judgeDomains(new FleetDraft(fleet), { across, consumers, assumeSameResources }, pacer());
    const notes =
      fleet.policy.document.script === null
        ? []
        : ['The placement script was not asked, and may refuse some of these moves.'];
    return { by, notes, resilient: domains.every(({ stranded_count }) => stranded_count === 0), domains };
  });
}

export async function countHeadroom({ mirror }: Service, request: CandidateRequest): Promise<Headroom> {
  return paced(headroom(await mirror.current(), request));
}
