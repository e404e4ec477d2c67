// What a list, or a change to many at once, is narrowed by.
import { unique } from '../../support/collections.ts';
import type { Tree } from '../fleet/tree.ts';
import { selectsConsumer, selectsHost, type Subject } from './selection.ts';
import { parseSelector, type Selectable, type Selector } from './selector.ts';

export interface Criteria {
  /** With no terms it picks everything. */
  readonly selector: Selector;
  /** PostgreSQL reads its source as JavaScript does. */
  readonly search: RegExp | undefined;
}

export function criteriaFrom(kind: Selectable, select: string | undefined, search: string | undefined): Criteria {
  return {
    selector: select === undefined ? [] : parseSelector(select, kind),
    search: search ? new RegExp(search.replace(/./gsu, inAnyCase), 'u') : undefined,
  };
}

export function hostMeets({ selector, search }: Criteria, tree: Tree): boolean {
  if (!selectsHost(selector, tree)) return false;
  return (
    !search ||
    tree.providers.some(({ name, uuid }) => search.test(name) || search.test(uuid)) ||
    Object.values(tree.root.labels).some((value) => search.test(value))
  );
}

/** server/store/claims/consumer-list.ts says the same in SQL. */
export function consumerMeets({ selector, search }: Criteria, consumer: Subject, hosts: readonly Tree[]): boolean {
  if (!selectsConsumer(selector, consumer, hosts)) return false;
  const { uuid, projectId, labels } = consumer;
  return !search || [uuid, projectId, ...Object.values(labels)].some((text) => search.test(text));
}

/** The cases are spelt out, because what PostgreSQL folds depends on the database's locale. */
function inAnyCase(character: string): string {
  const upper = character.toUpperCase();
  const cases = unique([character, character.toLowerCase(), upper, upper.toLowerCase()]).filter(
    (each) => each.length === character.length,
  );
  return cases.length > 1 ? `[${cases.join('')}]` : character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
}
