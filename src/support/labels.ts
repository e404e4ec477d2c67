type Labels = Readonly<Record<string, string>>;

export const LABEL_KEY = /^[\p{L}\p{N}][\p{L}\p{N}_./:-]{0,127}$/u;

/** A plain look-up would find "constructor" on every object. */
export function labelIn(labels: Labels, key: string): string | undefined {
  return Object.hasOwn(labels, key) ? labels[key] : undefined;
}

/** "app=db, room=a". */
export function describeLabels(labels: Labels): string {
  return Object.keys(labels)
    .toSorted()
    .map((key) => `${key}=${labels[key]}`)
    .join(', ');
}
