/** The keys of a request that belong to a group, and its suffix. */
const GROUP_KEY = /^(resources|required|member_of|in_tree)(.+)$/;

/**
 * Spells out each `count_SUFFIX` among a query's pairs as that many groups, `_SUFFIX-1` and so on. `refuse` gets a
 * sentence that says what is wrong.
 */
export function repeatGroups(
  pairs: readonly (readonly [string, string])[],
  refuse: (why: string) => Error,
): [string, string][] {
  const counts = new Map(
    pairs.flatMap(([key, value]) => (/^count./.test(key) ? [[key.slice('count'.length), Number(value)]] : [])),
  );
  const copiesOf = (suffix: string): string[] => {
    const count = counts.get(suffix) ?? 1;
    return count > 1 ? Array.from({ length: count }, (_, index) => `${suffix}-${index + 1}`) : [suffix];
  };
  const suffixes = new Set(pairs.flatMap(([key]) => GROUP_KEY.exec(key)?.[2] ?? []));
  for (const suffix of counts.keys()) {
    if (!suffixes.has(suffix)) throw refuse(`count${suffix} needs a group to repeat, such as resources${suffix}.`);
    const taken = copiesOf(suffix).find((copy) => copy !== suffix && suffixes.has(copy));
    if (taken) throw refuse(`count${suffix} needs the suffix ${taken} for one of its groups.`);
  }
  const spelt = pairs.flatMap(([key, value]): [string, string][] => {
    const [, name, suffix] = GROUP_KEY.exec(key) ?? [];
    if (suffix !== undefined) return copiesOf(suffix).map((copy) => [name + copy, value]);
    if (key === 'same_subtree')
      return [
        [
          key,
          value
            .split(',')
            .flatMap((each) => copiesOf(each.trim()))
            .join(),
        ],
      ];
    return /^count./.test(key) ? [] : [[key, value]];
  });
  return counts.size === 0 || spelt.some(([key]) => key === 'group_policy')
    ? spelt
    : [...spelt, ['group_policy', 'none']];
}
