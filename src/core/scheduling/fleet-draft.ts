import type { HostState } from '../../api/schemas.ts';
import { entryOf, groupBy, sumOf } from '../../support/collections.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { HostUse } from '../fleet/host-use.ts';
import { homesAmong } from '../fleet/hosts.ts';
import { buildTrees, type Tree, type TreeProvider } from '../fleet/tree.ts';
import type { Allocation } from '../ledger/consumer.ts';
import { withUsed } from '../ledger/inventory.ts';
import type { Provider } from '../ledger/provider.ts';
import { standsFor } from '../ledger/stand-ins.ts';
import { groupsOf, type Policy } from '../policy/policy.ts';
import { memberFor, type Member, type Resident, type Rulebook, type RuleGroups } from '../policy/rule-groups.ts';
import { HostTable } from './host-table.ts';

/** The fleet as it would be after some choices. It never changes the fleet, and any choice can be taken back. */
export class FleetDraft {
  readonly fleet: Fleet;
  readonly policy: Policy;
  readonly table: HostTable;
  /** By UUID, who has been added here. Null marks one that has been removed. */
  readonly residents = new Map<string, Resident | null>();
  readonly #groups: RuleGroups;
  /** What projects hold on hosts: before this draft, and more or less on it. */
  readonly #hostUse: readonly [HostUse, HostUse];
  readonly #members = new Map<string, Map<string, Member>>();
  readonly #providers = new Map<string, TreeProvider>();
  readonly #leaving = new Map<string, true>();
  readonly #undo: (() => void)[] = [];

  constructor(fleet: Fleet, { policy, groups }: Rulebook = fleet, hostUse: HostUse = fleet.hostUse) {
    this.fleet = fleet;
    this.policy = policy;
    this.#groups = groups;
    this.#hostUse = [hostUse, hostUse.emptied()];
    this.table = HostTable.of(fleet);
  }

  provider(uuid: string): TreeProvider | undefined {
    return this.#providers.get(uuid) ?? this.fleet.providers.get(uuid);
  }

  readonly overlay = (provider: TreeProvider): TreeProvider => this.#providers.get(provider.uuid) ?? provider;

  homesOf(providers: readonly string[]): Tree[] {
    return homesAmong(providers.flatMap((uuid) => this.provider(uuid) ?? []));
  }

  membersOf(groupKey: string): ReadonlyMap<string, Member> {
    return this.#members.get(groupKey) ?? this.#groups.membersOf(groupKey);
  }

  /** For a project with a limit per host. */
  useOn(host: Tree, project: string, resourceClass: string): number {
    return sumOf(this.#hostUse.map((use) => use.on(host, project, resourceClass)));
  }

  isLeaving(consumer: string): boolean {
    return this.#leaving.has(consumer);
  }

  /** A point to roll back to. */
  mark(): number {
    return this.#undo.length;
  }

  rollBack(mark: number): void {
    while (this.#undo.length > mark) this.#undo.pop()?.();
  }

  /** Frees what a roll-back would need. Earlier marks are void. */
  keepChanges(): void {
    this.#undo.length = 0;
  }

  add(resident: Resident): void {
    this.count(resident.allocations, 1);
    this.#countUse(resident, 1);
    this.#enrol(resident, memberFor(resident));
    this.#set(this.residents, resident.uuid, resident);
  }

  remove(resident: Resident): void {
    this.count(resident.allocations, -1);
    this.#countUse(resident, -1);
    this.#enrol(resident, undefined);
    this.#set(this.residents, resident.uuid, null);
  }

  /** For the rules alone: no amount is counted. Without a host it is nowhere. */
  relocate(resident: Resident, host: Tree | undefined): void {
    this.#enrol(resident, host && { ...memberFor(resident), providers: [host.root.uuid] });
  }

  /** One that is about to move no longer ties those that must stay with it to where it is. */
  setLeaving(consumer: string): void {
    this.#set(this.#leaving, consumer, true);
  }

  setState({ root }: Tree, state: HostState): void {
    const providers = this.provider(root.uuid)?.tree.providers ?? [];
    this.putHost(providers.map((provider) => (provider.parent ? provider : { ...provider, state })));
  }

  count(allocations: readonly Allocation[], sign: 1 | -1): void {
    for (const [tree, own] of groupBy(allocations, ({ provider }) => this.provider(provider)?.tree)) {
      if (tree) this.putHost(tree.providers.map((provider) => counted(provider, own, sign)));
    }
  }

  putHost(providers: readonly Provider[]): void {
    for (const host of buildTrees(providers)) {
      const before = this.table.find(host.root.uuid);
      this.table.put(host);
      this.#undo.push(() => (before ? this.table.put(before) : this.table.removeLast()));
      for (const provider of host.providers) this.#set(this.#providers, provider.uuid, provider);
    }
  }

  #countUse({ projectId, allocations }: Resident, sign: 1 | -1): void {
    const [, added] = this.#hostUse;
    if (!added.limits.has(projectId)) return;
    added.count(projectId, allocations, sign);
    this.#undo.push(() => added.count(projectId, allocations, sign === 1 ? -1 : 1));
  }

  #enrol(resident: Resident, member: Member | undefined): void {
    for (const { key } of groupsOf(this.policy, standsFor(resident))) {
      const members = entryOf(this.#members, key, () => new Map(this.#groups.membersOf(key)));
      this.#set(members, resident.uuid, member);
    }
  }

  #set<Value>(map: Map<string, Value>, key: string, value: Value | undefined): void {
    const write = (next: Value | undefined): unknown => (next === undefined ? map.delete(key) : map.set(key, next));
    const before = map.get(key);
    this.#undo.push(() => write(before));
    write(value);
  }
}

function counted(provider: Provider, allocations: readonly Allocation[], sign: number): Provider {
  const own = allocations.filter((allocation) => allocation.provider === provider.uuid);
  if (own.length === 0) return provider;
  const inventories = new Map(provider.inventories);
  for (const { resourceClass, amount } of own) {
    const inventory = inventories.get(resourceClass);
    if (inventory) inventories.set(resourceClass, withUsed(inventory, Math.max(0, inventory.used + sign * amount)));
  }
  return { ...provider, inventories };
}
