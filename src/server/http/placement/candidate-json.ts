// Writing the answer costs more than finding it, so this fills templates and reuses serialised summaries.
import type { SearchResult } from '../../../core/candidates/search.ts';
import type { Slot } from '../../../core/candidates/slots.ts';
import type { Candidate } from '../../../core/candidates/tree-search.ts';
import type { Tree, TreeProvider } from '../../../core/fleet/tree.ts';
import { holdingsOf } from '../../../core/ledger/consumer.ts';
import { capacityOf } from '../../../core/ledger/inventory.ts';
import { standardFirst } from '../../../core/ledger/vocabulary.ts';
import { chunksOf, entryOf, groupBy, unique } from '../../../support/collections.ts';
import { SINCE } from './microversions.ts';

const CANDIDATES_A_CHUNK = 256;
const UUID_LENGTH = 36;
const OPENING = Buffer.from('{"allocation_requests":[');
const MIDDLE = Buffer.from('],"provider_summaries":{');
const CLOSING = Buffer.from('}}');

/** A tree is replaced whenever one of its providers changes, which drops its entry. */
const treeSummaries = new WeakMap<Tree, Buffer>();
const uuids = new WeakMap<TreeProvider, Uint8Array>();

/** An allocation request with a comma before it, and where each slot's UUID goes. */
interface Template {
  /** For each slot, the first that has the same provider. */
  readonly firstSlots: readonly number[];
  readonly bytes: Buffer;
  readonly gaps: readonly { readonly offset: number; readonly slot: number }[];
}

/** Yields after each chunk. UUIDs, classes, traits and suffixes are all ASCII. */
export function* candidatesJson(result: SearchResult, version: number): Generator<void, Buffer[]> {
  const [requests, summaries]: [Buffer[], Buffer[]] = [[], []];
  const [writeRequests, writeSummaries] = [requestWriter(result, version), summaryWriter(result, version)];
  for (const candidates of chunksOf(result.candidates, CANDIDATES_A_CHUNK)) {
    requests.push(writeRequests(candidates));
    summaries.push(writeSummaries(candidates));
    yield;
  }
  const listed = ([first, ...rest]: Buffer[]): Buffer[] => (first ? [first.subarray(1), ...rest] : []);
  return [OPENING, ...listed(requests), MIDDLE, ...listed(summaries), CLOSING];
}

/** Candidates whose slots share providers in the same way differ only in their UUIDs. */
function requestWriter({ slots }: SearchResult, version: number): (candidates: readonly Candidate[]) => Buffer {
  const byShape = new Map<string, Template>();
  let last: Template | undefined;
  const templateOf = (candidate: Candidate): Template => {
    if (last && hasShape(candidate, last.firstSlots)) return last;
    const firstSlots = candidate.map((provider) => candidate.indexOf(provider));
    return (last = entryOf(byShape, firstSlots.join(), () => templateFor(slots, firstSlots, version)));
  };
  return (candidates) => {
    const templates = candidates.map(templateOf);
    const chunk = joined(templates.map(({ bytes }) => bytes));
    let start = 0;
    templates.forEach(({ bytes, gaps }, index) => {
      for (const { offset, slot } of gaps) chunk.set(uuidBytes(candidates[index]![slot]!), start + offset);
      start += bytes.length;
    });
    return chunk;
  };
}

function hasShape(candidate: Candidate, firstSlots: readonly number[]): boolean {
  for (let slot = 0; slot < firstSlots.length; slot++) {
    let first = 0;
    while (candidate[first] !== candidate[slot]) first++;
    if (first !== firstSlots[slot]) return false;
  }
  return true;
}

function templateFor(slots: readonly Slot[], firstSlots: readonly number[], version: number): Template {
  const mark = ({ index }: Slot): string => `<${firstSlots[index]}>`.padEnd(UUID_LENGTH);
  const allocations = slots.flatMap((slot) => slot.demands.map((demand) => ({ provider: mark(slot), ...demand })));
  const holdings = Object.entries(holdingsOf(allocations));
  const mappings = [...groupBy(slots, ({ group }) => group.suffix)].map(([suffix, own]) => [
    suffix,
    unique(own.map(mark)),
  ]);
  const shape = {
    allocations:
      version >= SINCE.allocationsByProvider
        ? Object.fromEntries(holdings.map(([uuid, resources]) => [uuid, { resources }]))
        : holdings.map(([uuid, resources]) => ({ resource_provider: { uuid }, resources })),
    mappings: version >= SINCE.mappings ? (Object.fromEntries(mappings) as object) : undefined,
  };
  const text = `,${JSON.stringify(shape)}`;
  const gaps = Array.from(text.matchAll(/<(\d+)>/g), (match) => ({ offset: match.index, slot: Number(match[1]) }));
  return { firstSlots, gaps, bytes: Buffer.from(text, 'latin1') };
}

/** Writes those of the providers that no earlier candidate has, each with a comma before it. */
function summaryWriter({ slots }: SearchResult, version: number): (candidates: readonly Candidate[]) => Buffer {
  const drawing = slots.filter(({ demands }) => demands.length > 0);
  const asked = new Set(drawing.flatMap(({ demands }) => demands.map(({ resourceClass }) => resourceClass)));
  const wholeTrees = version >= SINCE.nestedCandidates;
  const classes = version >= SINCE.summaryAllClasses ? undefined : asked;
  const seen = new Set<string>();
  return (candidates) => {
    const parts: Buffer[] = [];
    for (const candidate of candidates) {
      for (const { index } of drawing) {
        const provider = candidate[index]!;
        if (seen.size === seen.add((wholeTrees ? provider.tree.root : provider).uuid).size) continue;
        parts.push(
          wholeTrees ? treeSummary(provider.tree) : Buffer.from(summary(provider, version, classes), 'latin1'),
        );
      }
    }
    return joined(parts);
  };
}

function uuidBytes(provider: TreeProvider): Uint8Array {
  return entryOf(uuids, provider, () => new Uint8Array(Buffer.from(provider.uuid)));
}

function treeSummary(tree: Tree): Buffer {
  return entryOf(treeSummaries, tree, () => {
    const text = tree.providers.map((provider) => summary(provider, SINCE.nestedCandidates, undefined)).join('');
    // Not from Node's pool, where one summary that stays would keep 8 KiB.
    return Buffer.allocUnsafeSlow(text.length).fill(text, 'latin1');
  });
}

function summary(provider: TreeProvider, version: number, onlyClasses: ReadonlySet<string> | undefined): string {
  const resources: Record<string, object> = {};
  for (const [name, inventory] of provider.inventories) {
    if (onlyClasses?.has(name) ?? true) resources[name] = { capacity: capacityOf(inventory), used: inventory.used };
  }
  const nested = version >= SINCE.nestedCandidates;
  const fields = {
    resources,
    traits: version >= SINCE.summaryTraits ? standardFirst(provider.traits) : undefined,
    parent_provider_uuid: nested ? provider.parentUuid : undefined,
    root_provider_uuid: nested ? provider.tree.root.uuid : undefined,
  };
  return `,"${provider.uuid}":${JSON.stringify(fields)}`;
}

/** Buffer.concat takes three times as long over many small parts. */
function joined(parts: readonly Buffer[]): Buffer {
  const whole = Buffer.allocUnsafe(parts.reduce((length, part) => length + part.length, 0));
  let start = 0;
  for (const part of parts) {
    whole.set(part, start);
    start += part.length;
  }
  return whole;
}
