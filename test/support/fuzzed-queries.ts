// Query strings that are mostly well formed, so that they get past validation and into the parsers and the search.
import * as fc from 'fast-check';
import { mostly } from './fleets.ts';

/** Text that parsers, JavaScript objects or PostgreSQL tend to trip over. */
export const awkwardText = fc.oneof(
  fc.constantFrom('', ' ', '\0', '\ud800', '__proto__', 'constructor', 'in:', '!', ',', ':', "'", '\\', 'VCPU\n'),
  fc.constantFrom('0', '-1', '1.5', '1e3', '2147483648', '9'.repeat(400), 'A'.repeat(256), '😀'.repeat(150)),
  fc.string({ unit: 'binary' }),
);

const usually = (usual, odd) => fc.oneof({ weight: 15, arbitrary: usual }, { weight: 1, arbitrary: odd });
const word = (...words) => usually(fc.constantFrom(...words), awkwardText);
const joined = (separator, ...parts) => fc.tuple(...parts).map((texts) => texts.join(separator));
const listOf = (item) => fc.array(item, { minLength: 1, maxLength: 3 }).map((items) => items.join(','));

function parameters({ providers, aggregate }) {
  const [provider, uuid] = [word(...providers), word(aggregate, providers[0])];
  const trait = word('HW_CPU_X86_AVX', 'CUSTOM_FAST', 'MISC_SHARES_VIA_AGGREGATE');
  const traits = fc.oneof(
    listOf(joined('', mostly('', fc.constant('!')), trait)),
    joined('', word('in:'), listOf(trait)),
  );
  const resources = listOf(joined(':', word('VCPU', 'DISK_GB', 'PGPU'), word('1', '2', '64')));
  const aggregates = fc.oneof(joined('', word('', '!'), uuid), joined('', word('in:', '!in:'), listOf(uuid)));
  const group = { resources, required: traits, member_of: aggregates, in_tree: provider };
  const suffixed = (suffix) => Object.entries(group).map(([key, value]) => [key + suffix, value]);
  return {
    '/allocation_candidates': {
      usual: { resources, resources1: resources, group_policy: word('none', 'isolate') },
      extra: {
        ...Object.fromEntries(['', '1', '_GPU'].flatMap(suffixed)),
        limit: word('1', '1000'),
        root_required: traits,
        same_subtree: listOf(word('1', '_GPU')),
      },
    },
    '/resource_providers': { usual: {}, extra: { ...group, name: word('host'), uuid: provider } },
    '/usages': {
      usual: { project_id: word('project') },
      extra: { user_id: word('user'), consumer_type: word('INSTANCE', 'all', 'unknown') },
    },
    '/traits': {
      usual: {},
      extra: { name: joined('', word('in:', 'startswith:'), listOf(trait)), associated: word('true', 'FALSE') },
    },
  };
}

/** `fleet` gives UUIDs that exist. */
export function anyQuery(path, fleet) {
  const { usual, extra } = parameters(fleet)[path];
  const pairOf = ([key, value]) => fc.tuple(word(key), value).map((pair) => new URLSearchParams([pair]).toString());
  const broken = fc.constantFrom('', '=', '%', '%zz=%', 'name=%ff%fe', 'resources', 'a[b]=c', 'limit=1=2', '?');
  const extras = fc.array(usually(fc.oneof(...Object.entries(extra).map(pairOf)), broken), { maxLength: 3 });
  const usuals = Object.entries(usual).map((entry) => usually(pairOf(entry), broken));
  return fc.tuple(extras, ...usuals).map((pairs) => `${path}?${pairs.flat().join('&')}`);
}
