type Labels = Readonly<Record<string, string>>;

/** A consumer answers to this label's value as to its UUID. */
export const NAME_LABEL = 'name';
/** A host answers to this label's value as to its name. */
export const ALIAS_LABEL = 'berth/alias';
export const MOVE_LABEL = 'berth/move';
/** Beside `berth/move=never`: why, in words for whoever reads a plan. */
export const MOVE_REASON_LABEL = 'berth/move-reason';
/** On a source's template, and so on the hosts that it starts. */
export const SOURCE_LABEL = 'berth/source';
export const MAX_LABELS = 64;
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

/** What people call a consumer: its `name` label, or else its UUID. */
export function nameOf({ uuid, labels }: { readonly uuid: string; readonly labels: Labels }): string {
  return labelIn(labels, NAME_LABEL) || uuid;
}

/** A selector's term that picks exactly these values, whatever characters they hold. */
export function termFor(key: string, ...values: readonly string[]): string {
  const list = values.map(quoted).join(',');
  return values.length === 1 ? `${key}=${list}` : `${key} in (${list})`;
}

function quoted(value: string): string {
  return /^[\w.:/-]+$/.test(value) ? value : `"${value.replace(/["\\*]/g, '\\$&')}"`;
}
