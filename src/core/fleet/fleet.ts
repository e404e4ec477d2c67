import { entryOf, unique } from '../../support/collections.ts';
import { consumerFrom, type ConsumerRecord } from '../ledger/consumer.ts';
import { ProjectUsage } from '../ledger/project-usage.ts';
import { isSharing, SHARING_TRAIT, type Provider } from '../ledger/provider.ts';
import * as refuse from '../ledger/refusals.ts';
import type { Vocabulary } from '../ledger/vocabulary.ts';
import { groupAlike, policyFrom, type Policy } from '../policy/policy.ts';
import type { Regrouping } from '../policy/regrouping.ts';
import { RuleGroups } from '../policy/rule-groups.ts';
import { ChangeCounts, locksFor } from '../policy/rule-locks.ts';
import type { Template } from './host-spec.ts';
import { HostUse } from './host-use.ts';
import { TreeIndex } from './tree-index.ts';
import { buildTrees, type Tree, type TreeProvider } from './tree.ts';

/** A replica's picture of every provider, with its inventories and usage, and of the rules for placing on them. */
export class Fleet {
  vocabulary: Vocabulary;
  /** These two always agree. */
  policy: Policy = policyFrom();
  groups = new RuleGroups();
  /** The policy in force, while its groups are still to be found. Nothing may be placed or moved meanwhile. */
  nextPolicy: Policy | undefined;
  regrouping: Regrouping | undefined;
  templates: readonly Template[] = [];
  readonly changes = new ChangeCounts();
  readonly usage = new ProjectUsage();
  /** The projects that have a limit of any kind. */
  limited: ReadonlySet<string> = new Set();
  readonly hostUse = new HostUse();
  readonly byClass = new TreeIndex(({ inventories }) => inventories);
  readonly byTrait = new TreeIndex(({ traits }) => traits);
  readonly byAggregate = new TreeIndex(({ aggregates }) => aggregates);

  readonly #providers = new Map<string, TreeProvider>();
  readonly #trees = new Map<string, Tree>();
  readonly #uuidsByName = new Map<string, string>();
  #sharers: Map<string | undefined, TreeProvider[]> | undefined;

  constructor(vocabulary: Vocabulary, providers: readonly Provider[]) {
    this.vocabulary = vocabulary;
    this.update(providers, []);
  }

  get providers(): ReadonlyMap<string, TreeProvider> {
    return this.#providers;
  }

  /** By the root's UUID. */
  get trees(): ReadonlyMap<string, Tree> {
    return this.#trees;
  }

  named(name: string): TreeProvider | undefined {
    return this.#providers.get(this.#uuidsByName.get(name) ?? '');
  }

  /** The sharing providers that have inventory of a class, or all of them. */
  sharers(resourceClass: string | undefined): readonly TreeProvider[] {
    this.#sharers ??= this.#findSharers();
    return this.#sharers.get(resourceClass) ?? [];
  }

  assertKnown(resourceClasses: readonly string[], traits: readonly string[]): void {
    const unknownClass = resourceClasses.find((name) => !this.vocabulary.resource_class.has(name));
    if (unknownClass !== undefined) throw refuse.unknownClassInQuery(unknownClass);
    const unknownTraits = traits.filter((name) => !this.vocabulary.trait.has(name));
    if (unknownTraits.length > 0) throw refuse.unknownTraits(unique(unknownTraits));
  }

  /** Takes in the current state of some providers, by building anew each tree that they leave or join. */
  update(changed: readonly Provider[], removedUuids: readonly string[]): void {
    const touched = [...removedUuids, ...changed.flatMap(({ uuid, parentUuid }) => [uuid, parentUuid ?? uuid])];
    const oldTrees = new Set(touched.flatMap((uuid) => this.#providers.get(uuid)?.tree ?? []));
    const members = new Map<string, Provider>();
    for (const tree of oldTrees) for (const provider of tree.providers) members.set(provider.uuid, provider);
    for (const { uuid, name } of changed) if (this.#uuidsByName.get(name) !== uuid) this.#forgetName(uuid);
    for (const uuid of removedUuids) {
      this.#forgetName(uuid);
      this.#providers.delete(uuid);
      members.delete(uuid);
    }
    for (const provider of changed) {
      this.#uuidsByName.set(provider.name, provider.uuid);
      members.set(provider.uuid, provider);
    }

    for (const tree of buildTrees(members.values())) this.#setTree(tree.root.uuid, tree);
    for (const tree of oldTrees) {
      if (this.#trees.get(tree.root.uuid) === tree) this.#setTree(tree.root.uuid, undefined);
    }
  }

  /** For those who need no groups. */
  get latestPolicy(): Policy {
    return this.nextPolicy ?? this.policy;
  }

  adopt(policy: Policy): void {
    if (!policy.rules.some(({ kind }) => kind !== 'locate')) this.groups = new RuleGroups();
    else if (!groupAlike(policy, this.policy)) {
      this.nextPolicy = policy;
      return;
    }
    this.policy = policy;
    this.nextPolicy = undefined;
  }

  /** The policy may have changed again since the regrouping began, even back to what it was. */
  finishRegrouping({ policy, groups }: Regrouping): void {
    if (!this.nextPolicy) return;
    this.policy = policy;
    this.groups = groups;
    this.adopt(this.nextPolicy);
  }

  /** Whether anything in memory depends on where consumers are, or on their labels. */
  get followsConsumers(): boolean {
    return this.policy.rules.length > 0 || this.policy.document.script !== null || this.regrouping !== undefined;
  }

  /** Takes one change to a consumer into the rule groups. Changes to the same consumer must come in their order. */
  follow(uuid: string, before?: ConsumerRecord | null, after?: ConsumerRecord | null): void {
    for (const [record, isPresent] of [
      [before, false],
      [after, true],
    ] as const) {
      if (!record) continue;
      const consumer = consumerFrom(uuid, record);
      const groups = isPresent ? this.groups.add(this.policy, consumer) : this.groups.remove(this.policy, consumer);
      this.regrouping?.follow(consumer, isPresent);
      this.changes.count(locksFor(this.policy, groups, consumer.projectId));
    }
  }

  #forgetName(uuid: string): void {
    const provider = this.#providers.get(uuid);
    if (provider) this.#uuidsByName.delete(provider.name);
  }

  #setTree(rootUuid: string, tree: Tree | undefined): void {
    const before = this.#trees.get(rootUuid);
    for (const index of [this.byClass, this.byTrait, this.byAggregate]) index.replace(rootUuid, before, tree);
    if (before?.providers.some(isSharing) || tree?.providers.some(isSharing)) this.#sharers = undefined;
    for (const provider of tree?.providers ?? []) this.#providers.set(provider.uuid, provider);
    if (tree) this.#trees.set(rootUuid, tree);
    else this.#trees.delete(rootUuid);
  }

  #findSharers(): Map<string | undefined, TreeProvider[]> {
    const sharers = new Map<string | undefined, TreeProvider[]>();
    for (const rootUuid of this.byTrait.rootsWith(SHARING_TRAIT)) {
      for (const provider of this.#trees.get(rootUuid)?.providers.filter(isSharing) ?? []) {
        for (const key of [undefined, ...provider.inventories.keys()]) entryOf(sharers, key, () => []).push(provider);
      }
    }
    return sharers;
  }
}
