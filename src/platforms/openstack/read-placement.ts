// Everything that another Placement holds: five requests for each provider, and one for each consumer.
import pLimit from 'p-limit';
import type { SourceSnapshot, SourceConsumer, SourceProvider } from '../../core/import/source-snapshot.ts';
import type { Holdings } from '../../core/ledger/consumer.ts';
import { inventorySpec } from '../../core/ledger/inventory.ts';
import { unique } from '../../support/collections.ts';
import { ANSWERS, type Allocations, type ListedProvider } from './placement-answers.ts';
import type { Placement } from './placement.ts';

export async function readPlacement(
  placement: Placement,
  concurrency: number,
  progress: (activity: string) => void,
): Promise<SourceSnapshot> {
  const readEach = async <Key, Item extends { uuid: string }>(
    what: string,
    keys: readonly Key[],
    read: (placement: Placement, key: Key) => Promise<Item | undefined>,
  ): Promise<Map<string, Item>> => {
    const limit = pLimit(concurrency);
    let done = 0;
    const readOne = async (key: Key): Promise<Item | undefined> => {
      const item = await read(placement, key);
      progress(`${++done} of ${keys.length} ${what}`);
      return item;
    };
    // After a failure, what has not been asked yet never is.
    const items = await Promise.all(keys.map((key) => limit(readOne, key))).finally(() => limit.clearQueue());
    return new Map(items.flatMap((item) => (item ? [[item.uuid, item]] : [])));
  };

  const { resource_classes: classes } = (await placement.read('/resource_classes', ANSWERS.classes)).body;
  const { traits } = (await placement.read('/traits', ANSWERS.traits)).body;
  const { resource_providers: listed } = (await placement.read('/resource_providers', ANSWERS.providers)).body;
  const providers = await readEach('providers', listed, readProvider);
  const holders = unique([...providers.values()].flatMap(({ allocations }) => Object.keys(allocations)));
  const consumers = await readEach('consumers', holders, readConsumer);
  return { names: { resource_class: classes.map(({ name }) => name), trait: traits }, providers, consumers };
}

async function readProvider(placement: Placement, listed: ListedProvider): Promise<SourceProvider> {
  const path = `/resource_providers/${encodeURIComponent(listed.uuid)}`;
  const { inventories } = (await placement.read(`${path}/inventories`, ANSWERS.inventories)).body;
  const { traits } = (await placement.read(`${path}/traits`, ANSWERS.traits)).body;
  const { aggregates } = (await placement.read(`${path}/aggregates`, ANSWERS.aggregates)).body;
  const { allocations } = (await placement.read(`${path}/allocations`, ANSWERS.allocations)).body;
  const { usages } = (await placement.read(`${path}/usages`, ANSWERS.usages)).body;
  return {
    uuid: listed.uuid,
    name: listed.name,
    parent: listed.parent_provider_uuid,
    generation: listed.generation,
    inventories: Object.fromEntries(Object.entries(inventories).map(([name, spec]) => [name, inventorySpec(spec)])),
    traits: traits.toSorted(),
    aggregates: aggregates.toSorted(),
    allocations: amountsIn(allocations),
    usages,
  };
}

/** Asks by the source's own spelling, since Placement finds no other. Undefined if the consumer has gone. */
async function readConsumer(placement: Placement, uuid: string): Promise<SourceConsumer | undefined> {
  const { body, headers } = await placement.read(`/allocations/${encodeURIComponent(uuid)}`, ANSWERS.consumer);
  if (Object.keys(body.allocations).length === 0) return undefined;
  const modifiedMs = Date.parse(String(headers['last-modified']));
  return {
    uuid,
    project: body.project_id!,
    user: body.user_id!,
    type: body.consumer_type === 'unknown' ? null : (body.consumer_type ?? null),
    generation: body.consumer_generation!,
    modified: modifiedMs >= 0 ? new Date(modifiedMs).toISOString() : null,
    allocations: amountsIn(body.allocations),
  };
}

function amountsIn(allocations: Allocations): Holdings {
  return Object.fromEntries(Object.entries(allocations).map(([uuid, { resources }]) => [uuid, resources]));
}
