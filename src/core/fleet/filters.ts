/** Conditions on a set of traits or of aggregates. */
export interface Filter {
  /** Each inner list needs at least one of its names present. */
  readonly required: readonly (readonly string[])[];
  readonly forbidden: readonly string[];
}

export const NO_FILTER: Filter = { required: [], forbidden: [] };

export function allOf(filters: readonly Filter[]): Filter {
  return {
    required: filters.flatMap(({ required }) => required),
    forbidden: filters.flatMap(({ forbidden }) => forbidden),
  };
}

export function hasAny(held: ReadonlySet<string>, names: readonly string[]): boolean {
  for (let index = 0; index < names.length; index++) if (held.has(names[index]!)) return true;
  return false;
}

export function hasRequired(held: ReadonlySet<string>, filter: Filter): boolean {
  for (const anyOf of filter.required) if (!hasAny(held, anyOf)) return false;
  return true;
}

export function passes(held: ReadonlySet<string>, filter: Filter): boolean {
  return hasRequired(held, filter) && !hasAny(held, filter.forbidden);
}

export function namesIn(filter: Filter): string[] {
  return [...filter.required.flat(), ...filter.forbidden];
}

/** Required names that cannot be met, because every alternative is forbidden. */
export function contradictions(filter: Filter): string[] {
  const forbidden = new Set(filter.forbidden);
  return filter.required.filter((anyOf) => anyOf.every((name) => forbidden.has(name))).flat();
}
