// The rules, read as plainly as possible. It shares no code with the scheduler, and knows selectors only as key=value.
import { bruteForce } from '../candidates/brute-force.ts';

const picks = (selector, labels) => labels[selector.split('=')[0]] === selector.split('=')[1];
const tierOf = (rule, host) => [...rule.tiers.map((tier) => picks(tier, host.labels)), true].indexOf(true);
const domainOf = (rule, host) => (rule.across && host.labels[rule.across]) ?? host.uuid;
const sameGroup = (rule, a, b) =>
  [a, b].every(({ labels }) => picks(rule.select, labels) && (!rule.per || rule.per in labels)) &&
  a.labels[rule.per] === b.labels[rule.per];

function keeps(rule, consumer, others) {
  if (rule.kind === 'locate')
    return !picks(rule.select, consumer.labels) || tierOf(rule, consumer.host) < rule.tiers.length;
  const mates = others.filter((other) => sameGroup(rule, consumer, other));
  const near = mates.filter((other) => domainOf(rule, other.host) === domainOf(rule, consumer.host));
  return rule.kind === 'together' ? near.length === mates.length : near.length < (rule.max_per_place ?? 1);
}

const isShut = (rule, { labels, host }, hosts) =>
  rule.overflow === false &&
  picks(rule.select, labels) &&
  hosts.some(
    (other) => other.state === 'active' && tierOf(rule, other) < Math.min(tierOf(rule, host), rule.tiers.length),
  );

/** Whether a consumer, `{ labels, host }`, may join those that are placed already. */
export const mayJoin = (rules, hosts, consumer, placed) =>
  consumer.host.state === 'active' &&
  rules.every((rule) => !isShut(rule, consumer, hosts) && (!rule.strict || keeps(rule, consumer, placed)));

/** Each way to hold a request, as a host and a list of [provider UUID, class, amount]. */
export function waysToHold(providers, request) {
  const rootOf = (uuid) => {
    const provider = providers.find((each) => each.uuid === uuid);
    return provider.parentUuid ? rootOf(provider.parentUuid) : provider;
  };
  return bruteForce(providers, request).map((text) => {
    const parts = JSON.parse(text).map((part) => JSON.parse(part));
    const taken = parts.flatMap(([, uuid, amounts]) => Object.entries(amounts).map((entry) => [uuid, ...entry]));
    return { host: rootOf(taken[0][0]), taken };
  });
}

export const after = (providers, taken) =>
  providers.map((provider) => {
    const added = (name) =>
      taken.reduce((sum, [uuid, key, amount]) => sum + (uuid === provider.uuid && key === name ? amount : 0), 0);
    const inventories = [...provider.inventories].map(([name, each]) => [
      name,
      { ...each, used: each.used + added(name) },
    ]);
    return { ...provider, inventories: new Map(inventories) };
  });

export function hasSolution(providers, rules, [next, ...rest], placed = []) {
  if (!next) return true;
  const hosts = providers.filter(({ parentUuid }) => !parentUuid);
  return waysToHold(providers, next.request).some(({ host, taken }) => {
    const consumer = { labels: next.labels, host };
    return (
      mayJoin(rules, hosts, consumer, placed) &&
      hasSolution(after(providers, taken), rules, rest, [...placed, consumer])
    );
  });
}
