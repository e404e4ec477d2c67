import { entryOf, groupBy } from '../../support/collections.ts';
import { DISABLED_TRAIT, type Provider, isSharing } from '../ledger/provider.ts';

/** A root provider and its descendants. Immutable: a change builds a new tree, so a search can keep the old one. */
export interface Tree {
  readonly root: TreeProvider;
  /** Parents come before their children. */
  readonly providers: readonly TreeProvider[];
  /** Those with inventory of each class. A tree of one provider, as most are, is spared the memory. */
  readonly byClass: ReadonlyMap<string, readonly TreeProvider[]> | undefined;
}

export interface TreeProvider extends Provider {
  readonly parent: TreeProvider | undefined;
  readonly tree: Tree;
}

export function buildTrees(providers: Iterable<Provider>): Tree[] {
  const children = groupBy(providers, ({ parentUuid }) => parentUuid);
  return (children.get(null) ?? []).map((root) => {
    const members: TreeProvider[] = [];
    const byClass = children.has(root.uuid) ? new Map<string, TreeProvider[]>() : undefined;
    const tree = { root: undefined as unknown as TreeProvider, providers: members, byClass };
    const add = (provider: Provider, parent: TreeProvider | undefined): TreeProvider => {
      const member = memberOf(tree, provider, parent);
      members.push(member);
      if (byClass)
        for (const resourceClass of member.inventories.keys()) entryOf(byClass, resourceClass, () => []).push(member);
      for (const child of children.get(member.uuid) ?? []) add(child, member);
      return member;
    };
    tree.root = add(root, undefined);
    return tree;
  });
}

/** Spelt out, so that every provider has the same fields in the same order, which keeps reading them fast. */
function memberOf(tree: Tree, provider: Provider, parent: TreeProvider | undefined): TreeProvider {
  const { uuid, name, parentUuid, generation, updatedAtMs, inventories, traits, aggregates } = provider;
  const { state, stateOrigin, labels, template, source } = provider;
  return {
    uuid,
    name,
    parentUuid,
    generation,
    updatedAtMs,
    inventories,
    traits,
    aggregates,
    state,
    stateOrigin,
    labels,
    template,
    source,
    parent,
    tree,
  };
}

export function isActive({ root }: Tree): boolean {
  return root.state === 'active';
}

export function isDown({ root }: Tree): boolean {
  return root.state === 'down';
}

export function isDisabled({ root }: Tree): boolean {
  return root.traits.has(DISABLED_TRAIT);
}

/** Whether Berth may choose it. A candidates query does not ask this: its caller forbids the trait, or does not. */
export function takesWork(host: Tree): boolean {
  return isActive(host) && !isDisabled(host);
}

/** Shared storage or the like, where no consumer is at home. */
export function isPool({ providers }: Tree): boolean {
  return providers.every(isSharing);
}

export function isEmpty({ providers }: Tree): boolean {
  return providers.every(({ inventories }) => [...inventories.values()].every(({ used }) => used === 0));
}

export function subtreeOf(top: TreeProvider): TreeProvider[] {
  return top.tree.providers.filter((provider) => isWithin(provider, top));
}

export function isWithin(provider: TreeProvider, top: TreeProvider): boolean {
  for (let at: TreeProvider | undefined = provider; at; at = at.parent) if (at === top) return true;
  return false;
}
