export type NameKind = 'trait' | 'resource_class';

/** The known traits or resource classes, in listing order, each with the time of its last change. */
export type Names = ReadonlyMap<string, number>;
export type Vocabulary = Readonly<Record<NameKind, Names>>;

export function isCustom(name: string): boolean {
  return name.startsWith('CUSTOM_');
}

export function standardFirst(names: Iterable<string>): string[] {
  return [...names].toSorted((a, b) => Number(isCustom(a)) - Number(isCustom(b)));
}
