// What Nova knows, as evidence for an audit. Any doubt about the view makes it incomplete.
import type { AuditRequest, Owner } from '../../api/schemas.ts';
import { NOVA_TYPES } from './consumer-types.ts';
import { chunksOf, groupBy, zip } from '../../support/collections.ts';
import type { Progress } from '../../support/progress.ts';
import { firstFew } from '../../support/text.ts';
import { needsOf } from './flavor.ts';
import { Doubt, MIGRATION_OVER, type Hypervisor, type Migration, type Nova, type Server } from './nova.ts';

const LOOKUPS_AT_ONCE = 8;

type Gone = NonNullable<AuditRequest['confirmed_gone']>[number];
type NovaEvidence = Omit<AuditRequest, 'owners'> & { owners: Owner[] };

/** `consumers` were read from the ledger before this call. Those that Nova does not list are looked up one by one. */
export async function novaEvidence(
  nova: Nova,
  consumers: readonly string[],
  progress: Progress,
): Promise<NovaEvidence> {
  try {
    // With a cell down, the lists answer 200 and leave it out. So the cells are checked before and after.
    const hypervisors = await healthyHypervisors(nova, progress);
    const listed = await nova.servers((count) => progress(`Listing Nova's servers: ${count}`));
    progress("Listing Nova's migrations");
    const migrations = await nova.migrations();
    const { servers, absent } = await completeListing(nova, listed, migrations, consumers, progress);
    const unknown = servers.filter((server) => server.status === 'UNKNOWN' || !server['OS-EXT-STS:vm_state']);
    if (unknown.length > 0)
      throw new Doubt(`Nova does not know the state of ${firstFew(unknown.map(({ id }) => id))}.`);
    const idsOf = (list: readonly Hypervisor[]): string =>
      list
        .map(({ id }) => id)
        .toSorted()
        .join();
    if (idsOf(await healthyHypervisors(nova, progress)) !== idsOf(hypervisors))
      throw new Doubt("Nova's hypervisors changed while it was read.");
    return evidenceFrom(servers, migrations, hypervisors, absent);
  } catch (error) {
    if (error instanceof Doubt) return { owners: [], incomplete: [error.message] };
    throw error;
  }
}

async function healthyHypervisors(nova: Nova, progress: Progress): Promise<Hypervisor[]> {
  progress("Checking Nova's cells");
  const unknown = await nova.unknownHosts();
  if (unknown.length > 0) throw new Doubt(`A Nova cell is down: the state of ${firstFew(unknown)} is UNKNOWN.`);
  return nova.hypervisors();
}

async function completeListing(
  nova: Nova,
  listed: readonly Server[],
  migrations: readonly Migration[],
  consumers: readonly string[],
  progress: Progress,
): Promise<{ servers: Server[]; absent: string[] }> {
  const present = new Set(listed.filter((server) => !isOffloaded(server)).map(({ id }) => id));
  const migrated = new Map(migrations.map(({ uuid, instance_uuid }) => [uuid, instance_uuid]));
  const suspects = new Set(
    consumers.flatMap((uuid) => [uuid, migrated.get(uuid) ?? uuid]).filter((uuid) => !present.has(uuid)),
  );
  const servers = listed.filter(({ id }) => !suspects.has(id));
  const absent: string[] = [];
  let done = 0;
  for (const ids of chunksOf([...suspects], LOOKUPS_AT_ONCE)) {
    progress(`Looking up consumers that Nova does not list: ${(done += ids.length)} of ${suspects.size}`);
    for (const [uuid, server] of zip(ids, await Promise.all(ids.map((id) => nova.server(id))))) {
      if (server) servers.push(server);
      if (!server || isOffloaded(server)) absent.push(uuid);
    }
  }
  return { servers, absent };
}

function evidenceFrom(
  servers: readonly Server[],
  migrations: readonly Migration[],
  hypervisors: readonly Hypervisor[],
  absent: readonly string[],
): NovaEvidence {
  const byNode = groupBy(hypervisors, ({ hypervisor_hostname }) => hypervisor_hostname);
  const hostOf = (node: string | null | undefined): string | undefined => {
    const [hypervisor, ...namesakes] = byNode.get(node ?? '') ?? [];
    return namesakes.length === 0 ? hypervisor?.id : undefined;
  };
  const byServer = groupBy(migrations, ({ instance_uuid }) => instance_uuid);
  const isMoving = (id: string): boolean =>
    byServer.get(id)?.some(({ status }) => !MIGRATION_OVER.has(status)) ?? false;
  const busy = new Set(
    servers.filter((server) => server['OS-EXT-STS:task_state'] || isMoving(server.id)).map(({ id }) => id),
  );

  const serverOwners = servers
    .filter((server) => busy.has(server.id) || !isOffloaded(server))
    .map((server): Owner => {
      const node = server['OS-EXT-SRV-ATTR:hypervisor_hostname'];
      const evacuations = byServer.get(server.id)?.filter(isFinishedEvacuation) ?? [];
      return {
        uuid: server.id,
        host: hostOf(node) ?? node ?? undefined,
        in_transition: busy.has(server.id) || !node || server.status === 'BUILD',
        left_hosts: evacuations.flatMap(({ source_node }) => hostOf(source_node) ?? []),
        project_id: server.tenant_id,
        user_id: server.user_id,
        ...needsOf(server.flavor, server.image === ''),
      };
    });
  const migrationOwners = migrations.flatMap(({ uuid, status, instance_uuid }): Owner[] =>
    uuid && (!MIGRATION_OVER.has(status) || busy.has(instance_uuid)) ? [{ uuid, in_transition: true }] : [],
  );
  const heldFor = new Map(migrations.map(({ uuid, instance_uuid }) => [uuid, instance_uuid]));
  return {
    owners: [...serverOwners, ...migrationOwners],
    confirmed_gone: absent.map((uuid): Gone => ({ uuid, held_for: heldFor.get(uuid) })),
    known_hosts: hypervisors.map(({ id }) => id),
    known_types: NOVA_TYPES,
  };
}

/** Beside deletion, this is the one state in which a server holds nothing. */
function isOffloaded(server: Server): boolean {
  return server['OS-EXT-STS:vm_state'] === 'shelved_offloaded' && !server['OS-EXT-STS:task_state'];
}

/** "completed" follows "done", once the source host is back and has cleaned up. */
function isFinishedEvacuation({ migration_type, status }: Migration): boolean {
  return migration_type === 'evacuation' && (status === 'done' || status === 'completed');
}
