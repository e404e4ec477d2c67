import { excerpt } from './text.ts';

/** The keys and indexes that lead to a part of a document. */
export type FieldPath = readonly (string | number)[];

/** "hosts[2].labels". */
export function describeField(field: FieldPath): string {
  const name = field.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return excerpt(name.replace(/^\./, ''));
}
