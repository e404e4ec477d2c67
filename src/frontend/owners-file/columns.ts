// The names that columns go by, and the words that stand for an empty field.
import { entryOf } from '../../support/collections.ts';

export const ID_COLUMNS = [
  'uuid',
  'id',
  'consumer',
  'consumer_uuid',
  'consumer_id',
  'instance_uuid',
  'instance_id',
  'server_uuid',
  'server_id',
];
export const HOST_COLUMNS = ['host', 'hypervisor_hostname', 'hypervisor', 'node'];
/** Those in which Nova says whether a server is moving. */
export const STATE_COLUMNS = ['task_state', 'vm_state', 'status'];

/** Every row asks about the same few names. */
const keysByName = new Map<string, string>();

/** "Task State", "taskState", "instances.task_state" and "OS-EXT-STS:task_state" are all task_state. */
export function keyOf(name: string): string {
  return entryOf(keysByName, name, () => spelledAsKey(name));
}

function spelledAsKey(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_')
    .replace(/^os_ext_\w+:/, '')
    .replace(/^(?:\w+\.)?(task|vm)_?state$/, '$1_state')
    .replace(/^(?:instances?\.|is_?)deleted/, 'deleted')
    .replace(/^deletedat$/, 'deleted_at');
}

export function isIdColumn(name: string): boolean {
  return ID_COLUMNS.includes(keyOf(name));
}

/** As mysql, psql's COPY, Python, YAML and the nova client print it. */
export function isNull(value: unknown): boolean {
  return typeof value === 'string'
    ? /^(|null|none|nil|\\n|~|-|[(<[]null[)>\]])$/i.test(value.trim())
    : value === null || value === undefined;
}
