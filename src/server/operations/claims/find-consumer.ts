// From what somebody typed to a consumer's UUID.
import { AMBIGUOUS_NAME } from '../../../core/fleet/find-provider.ts';
import { hostsOf } from '../../../core/fleet/hosts.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { standsFor } from '../../../core/ledger/stand-ins.ts';
import { groupBy } from '../../../support/collections.ts';
import { excerpt } from '../../../support/text.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { readLastNamed, readNamed } from '../../store/claims/consumer-names.ts';
import type { Replica } from '../replica.ts';

const MATCHES_LISTED = 20;

/** A name that nobody has now stands for the last consumer that had it, which still has a history. */
export async function consumerUuidFor({ database, mirror }: Replica, nameOrUuid: string): Promise<string> {
  const given = canonicalUuid(nameOrUuid);
  if (given) return given;
  const named = await readNamed(database, nameOrUuid, MATCHES_LISTED + 1);
  const matches = [...groupBy(named, (each) => standsFor(each).uuid)];
  if (matches.length <= 1) {
    const uuid = matches[0]?.[0] ?? (await readLastNamed(database, nameOrUuid));
    if (uuid) return uuid;
    throw consumerNotFound(nameOrUuid);
  }
  const fleet = await mirror.current();
  const listed = matches.slice(0, MATCHES_LISTED).map(([uuid, [{ projectId, allocations }]]) => {
    const hosts = hostsOf(fleet, allocations).map(({ root }) => `, on ${root.name}`);
    return `${uuid} (project ${projectId}${hosts.join('')})`;
  });
  const more = named.length > MATCHES_LISTED ? ', and more' : '';
  const detail = `Several consumers are named '${excerpt(nameOrUuid)}': ${listed.join(', ')}${more}. Give the UUID.`;
  throw new Refusal(409, detail, AMBIGUOUS_NAME);
}

export function consumerNotFound(nameOrUuid: string): Refusal {
  const what = canonicalUuid(nameOrUuid) ? 'UUID' : 'name or UUID';
  return new Refusal(404, `No consumer has the ${what} '${excerpt(nameOrUuid)}'.`, 'berth.consumer_not_found');
}
