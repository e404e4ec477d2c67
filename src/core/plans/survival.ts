// How many more of a request fit so that, after the loss of any one domain, everybody would still be placed again: the
// least that fit beside any domain's recovery.
import type { DomainVerdict, Headroom } from '../../api/schemas.ts';
import { lowest, sortedBy, sumOf, visiting } from '../../support/collections.ts';
import type { Pace } from '../../support/pacing.ts';
import { Fleet } from '../fleet/fleet.ts';
import type { Tree } from '../fleet/tree.ts';
import { complete } from '../moves/move.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { hostRequestFor } from '../scheduling/host-request.ts';
import { documentOf } from '../scheduling/request-document.ts';
import { type Newcomers, countMore, describeTally } from './headroom.ts';
import { type Loss, type Recovery, recoveries } from './resilience.ts';

/** A count looks at every host, so only the domains whose loss takes the most room get one. */
const DOMAINS_COUNTED = 16;

export async function headroomAfterLoss(fleet: Fleet, newcomers: Newcomers, loss: Loss, pace: Pace): Promise<Headroom> {
  const [whole, draft] = [new FleetDraft(fleet), new FleetDraft(fleet)];
  const tally = await pace(countMore(whole, newcomers));
  let least = await pace(describeTally(whole, newcomers, tally));
  if (tally.count === 0) return least;
  const amounts = Object.entries(hostRequestFor(newcomers.subject, documentOf(newcomers.request)).amounts);
  const roomOn = ({ root }: Tree): number => {
    const position = draft.table.positionOf(root.uuid)!;
    const own = amounts.filter(([name]) => fleet.sharers(name).length === 0);
    return lowest(own.map(([name, amount]) => Math.floor(draft.table.column(name).free[position]! / amount)));
  };
  const countOn = ({ root }: Tree): number => tally.byHost.get(root.uuid) ?? 0;

  let worst: (Recovery & { lost: number })[] = [];
  // Packing leaves the most room, and the newcomers will be there before the recovery is.
  for await (const recovery of recoveries(draft, { ...loss, strategy: 'pack' }, pace)) {
    const { verdict, hosts, moves, lacksRoom } = recovery;
    if (lacksRoom) {
      const summary = `No more fit. After the loss of ${nameOf(verdict)} there is too little room for those that are there now.`;
      return { count: 0, hosts: 0, runs_out_first: null, limits: [], summary, worst_loss: nameOf(verdict) };
    }
    const destinations = new Map(moves.flat().map(({ choice: { option } }) => [option.host.root.uuid, option.host]));
    const lost = sumOf([
      ...hosts.map(countOn),
      ...[...destinations.values()].map((host) => Math.max(0, countOn(host) - roomOn(host))),
    ]);
    worst = sortedBy([...worst, { ...recovery, lost }], (each) => -each.lost).slice(0, DOMAINS_COUNTED);
  }

  for (const { verdict, hosts, moves } of worst) {
    const after = new FleetDraft(fleet);
    await pace(visiting(hosts, (host) => after.setState(host, 'down')));
    await pace(visiting(moves, (move) => complete(after, move)));
    const left = await pace(countMore(after, newcomers));
    if (left.count >= least.count) continue;
    const { summary, ...figures } = await pace(describeTally(after, newcomers, left));
    least = {
      ...figures,
      summary: `${summary} That is after the loss of ${nameOf(verdict)}, which leaves the least.`,
      worst_loss: nameOf(verdict),
    };
  }
  return least;
}

function nameOf({ label, name }: DomainVerdict): string {
  return label === null ? name : `${label}=${name}`;
}
