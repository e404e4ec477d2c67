import type { Explanation } from '../../../api/schemas.ts';
import { explain } from '../../../core/candidates/explain.ts';
import type { CandidateRequest } from '../../../core/candidates/request.ts';
import { search, type SearchResult } from '../../../core/candidates/search.ts';
import { STATE_GATES } from '../../../core/candidates/stages.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { paced } from '../../../support/pacing.ts';
import { readLeasedHolds } from '../../store/plans/reservations.ts';
import type { Service } from '../service.ts';

export async function findCandidates(service: Service, request: CandidateRequest): Promise<SearchResult> {
  const fleet = await service.mirror.current();
  const draft = await withoutLeasedHolds(service, fleet, request);
  const options = { shuffle: service.settings.randomizeCandidates ? shuffle : undefined, overlay: draft?.overlay };
  return paced(search(fleet, request, options));
}

function shuffle<Item>(items: Item[]): Item[] {
  for (let last = items.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [items[last], items[other]] = [items[other]!, items[last]!];
  }
  return items;
}

export async function explainRequest(service: Service, request: CandidateRequest): Promise<Explanation> {
  const fleet = await service.mirror.current();
  const draft = await withoutLeasedHolds(service, fleet, request);
  return paced(
    explain(fleet, request, draft && { hosts: draft.table.hosts, gates: STATE_GATES, overlay: draft.overlay }),
  );
}

/**
 * Before Nova moves a server to a named host, it asks for candidates `in_tree` of that host, and names no consumer. The
 * hold that protects the move must not count then. Undefined if there is no such hold.
 */
async function withoutLeasedHolds(
  { database }: Service,
  fleet: Fleet,
  { groups }: CandidateRequest,
): Promise<FleetDraft | undefined> {
  const hosts = groups.flatMap(({ inTree }) => fleet.providers.get(inTree ?? '')?.tree.root.uuid ?? []);
  const held = hosts.length > 0 ? await readLeasedHolds(database, hosts) : [];
  if (held.length === 0) return undefined;
  const draft = new FleetDraft(fleet);
  draft.count(held, -1);
  return draft;
}
