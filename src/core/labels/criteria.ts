// What a list, or a change to many at once, is narrowed by.
import { unique } from '../../support/collections.ts';
import { normalUuid } from '../../support/uuid.ts';
import { isOverCapacity } from '../fleet/capacity.ts';
import type { Tree } from '../fleet/tree.ts';
import { selectsConsumer, selectsHost, type Subject } from './selection.ts';
import { parseSelector, type Selectable, type Selector } from './selector.ts';

/** A shorter text, or one found inside a UUID, would bury a guest called "db" under those that match by chance. */
const UUID_START = /^[0-9a-f-]{4,36}$/i;

export interface Criteria {
  /** With no terms it picks everything. */
  readonly selector: Selector;
  /** PostgreSQL reads its source as JavaScript does. */
  readonly search: RegExp | undefined;
  /** The same, as it applies to UUIDs. */
  readonly uuidSearch: RegExp | undefined;
  readonly uuids: ReadonlySet<string> | undefined;
  /** For hosts. It is no key of a selector, because a rule's selector must not change its answer with each claim. */
  readonly overCapacity: boolean;
}

interface Given {
  readonly select?: string;
  readonly search?: string;
  readonly uuid_match?: 'anywhere' | 'start';
  readonly only?: readonly string[];
  readonly over_capacity?: boolean;
}

export function criteriaFrom(kind: Selectable, given: Given): Criteria {
  const { select, search: text = '', only, over_capacity } = given;
  const search = text ? new RegExp(text.replace(/./gsu, inAnyCase), 'u') : undefined;
  const start = UUID_START.test(text) ? new RegExp(`^${text.toLowerCase()}`) : undefined;
  return {
    selector: select === undefined ? [] : parseSelector(select, kind),
    search,
    uuidSearch: given.uuid_match === 'start' ? start : search,
    uuids: only && new Set(only.map(normalUuid)),
    overCapacity: over_capacity ?? false,
  };
}

export function hostMeets({ selector, search, uuidSearch, uuids, overCapacity }: Criteria, tree: Tree): boolean {
  if (uuids?.has(tree.root.uuid) === false || !selectsHost(selector, tree)) return false;
  if (overCapacity && !isOverCapacity(tree.providers)) return false;
  return (
    !search ||
    tree.providers.some(({ name, uuid }) => search.test(name) || uuidSearch?.test(uuid)) ||
    Object.values(tree.root.labels).some((value) => search.test(value))
  );
}

/** server/store/claims/consumer-list.ts says the same in SQL. */
export function consumerMeets(
  { selector, search, uuidSearch, uuids }: Criteria,
  consumer: Subject,
  hosts: readonly Tree[],
): boolean {
  if (uuids?.has(consumer.uuid) === false || !selectsConsumer(selector, consumer, hosts)) return false;
  const { uuid, projectId, labels } = consumer;
  if (uuidSearch?.test(uuid)) return true;
  return !search || [projectId, ...Object.values(labels)].some((text) => search.test(text));
}

/** The cases are spelt out, because what PostgreSQL folds depends on the database's locale. */
function inAnyCase(character: string): string {
  const upper = character.toUpperCase();
  const cases = unique([character, character.toLowerCase(), upper, upper.toLowerCase()]).filter(
    (each) => each.length === character.length,
  );
  return cases.length > 1 ? `[${cases.join('')}]` : character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
}
