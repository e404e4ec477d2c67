// The rules for candidates, read as plainly as possible: try every assignment under every anchor.
// It shares no code with the search.

const product = (lists) =>
  lists.reduce((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
const meets = (held, { required }) => required.every((anyOf) => anyOf.some((name) => held.has(name)));
const avoids = (held, { forbidden }) => forbidden.every((name) => !held.has(name));

function canGive(provider, name, amount) {
  const inventory = provider.inventories.get(name);
  if (!inventory) return false;
  const capacity = Math.floor((inventory.total - inventory.reserved) * inventory.allocation_ratio);
  return (
    inventory.used + amount <= capacity &&
    amount >= inventory.min_unit &&
    amount <= inventory.max_unit &&
    amount % inventory.step_size === 0
  );
}

/** A candidate as text, from [suffix, provider UUID, { class: amount }] parts. */
export const describeCandidate = (parts) => JSON.stringify(parts.map((part) => JSON.stringify(part)).toSorted());

export function bruteForce(providers, request) {
  const lineage = (provider) =>
    provider ? [provider, ...lineage(providers.find(({ uuid }) => uuid === provider.parentUuid))] : [];
  const rootOf = (provider) => lineage(provider).at(-1);
  const treeNamed = (uuid) => rootOf(providers.find((provider) => provider.uuid === uuid));
  const needs = request.groups.flatMap((group) =>
    group.suffix
      ? [{ group, amounts: [...group.resources] }]
      : [...group.resources].map((amount) => ({ group, amounts: [amount] })),
  );

  function groupIsServed({ suffix, traits, aggregates, inTree }, chosen, root) {
    const inherits = (provider) => !suffix && rootOf(provider) === root && meets(root.aggregates, aggregates);
    return (
      meets(new Set(chosen.flatMap((provider) => [...provider.traits])), traits) &&
      chosen.every((provider) => avoids(provider.traits, traits) && avoids(provider.aggregates, aggregates)) &&
      chosen.every((provider) => meets(provider.aggregates, aggregates) || inherits(provider)) &&
      chosen.every((provider) => !inTree || rootOf(provider) === treeNamed(inTree)) &&
      (suffix || (avoids(root.aggregates, aggregates) && (!inTree || treeNamed(inTree) === root)))
    );
  }

  function isCandidate(picks, root) {
    const serving = (suffix) => picks.filter((_, index) => needs[index].group.suffix === suffix);
    const taken = picks.flatMap((provider, index) =>
      needs[index].amounts.map(([name, amount]) => ({ provider, name, amount })),
    );
    const total = (provider, name) =>
      taken.reduce((sum, each) => sum + (each.provider === provider && each.name === name ? each.amount : 0), 0);
    const suffixed = picks.filter((_, index) => needs[index].group.suffix);
    return (
      taken.every(
        ({ provider, name, amount }) =>
          canGive(provider, name, amount) && canGive(provider, name, total(provider, name)),
      ) &&
      request.groups.every((group) => groupIsServed(group, serving(group.suffix), root)) &&
      (!request.isolate || new Set(suffixed).size === suffixed.length) &&
      (!request.oneProviderPerTree || new Set(picks.map(rootOf)).size === new Set(picks).size) &&
      request.sameSubtree
        .map((suffixes) => suffixes.flatMap(serving))
        .every((members) => members.some((top) => members.every((member) => lineage(member).includes(top))))
    );
  }

  const found = new Set();
  for (const root of providers.filter(({ parentUuid }) => !parentUuid)) {
    if (!meets(root.traits, request.rootTraits) || !avoids(root.traits, request.rootTraits)) continue;
    const tree = providers.filter((provider) => rootOf(provider) === root);
    const sharesWithTree = ({ traits, aggregates }) =>
      traits.has('MISC_SHARES_VIA_AGGREGATE') &&
      tree.some((member) => [...member.aggregates].some((uuid) => aggregates.has(uuid)));
    const reach = providers.filter((provider) => tree.includes(provider) || sharesWithTree(provider));
    const holders = needs.map(({ amounts }) =>
      reach.filter((provider) => amounts.every(([name]) => provider.inventories.has(name))),
    );
    for (const picks of product(holders).filter((each) => isCandidate(each, root))) {
      found.add(
        describeCandidate(
          picks.map(({ uuid }, index) => [needs[index].group.suffix, uuid, Object.fromEntries(needs[index].amounts)]),
        ),
      );
    }
  }
  return [...found];
}
